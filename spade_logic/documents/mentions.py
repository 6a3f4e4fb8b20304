"""Where a pipeline mentions its blocks, as ids and in references, and how to rename those."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from spade_logic.documents.outline import Node, written_ids
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.source import Path
from spade_logic.documents.writer import Scalar, Writer
from spade_logic.support.text import Edit


class Mentions:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._source = pipeline.source

    @cached_property
    def aliases(self) -> dict[Node, list[Node]]:
        """The aliases of each anchored node."""
        aliases: dict[Node, list[Node]] = {}
        may_have_some = self._source.offsets is None and b"*" in self._source.data
        for node in self._source.outline.walk() if may_have_some else ():
            if node.target:
                aliases.setdefault(node.target, []).append(node)
        return aliases

    @cached_property
    def _paths(self) -> dict[str, list[Path]]:
        paths: dict[str, list[Path]] = {}
        for name, path in self._pipeline.mentions():
            paths.setdefault(name, []).append(path)
        return paths

    def are_ids(self, names: Iterable[str]) -> bool:
        return all(any(path[-1] == "id" for path in self._paths.get(name, ())) for name in names)

    def brought_from_outside(self) -> set[str]:
        """The names that an alias or a merge brings in from elsewhere than a block's own keys."""
        if not self.aliases:
            return set()
        root = self._source.outline
        own = {root.locate(path) for _, path in self._pipeline.mentions()}
        return {node.text for node, _ in written_ids(root) if node not in own}

    def renaming(self, names: Mapping[str, str]) -> list[Edit]:
        """Write each new name wherever the old one is an id or a reference."""
        writer = Writer(self._source)
        edits = []
        for old, new in names.items():
            entries = map(self._source.node_at, self._paths.get(old, ()))
            nodes = {entry[1]: None for entry in entries if entry}
            # A UUID needs no quotes.
            written = writer.inline(Scalar(new, "string" if new.startswith("@") else "yaml"))
            for node in nodes:
                if node.target not in nodes:
                    edits.append(writer.replacing(node, written))
                # An alias that is no id or reference, such as an arg, keeps the old text.
                uses = (use for use in self.aliases.get(node, ()) if use not in nodes)
                edits += (writer.replacing(use, writer.inline(Scalar(old))) for use in uses)
        return sorted(edits)
