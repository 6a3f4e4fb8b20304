"""A remedy as edits to spans of the text, which leave all around them as it is."""

from functools import cached_property

from spade_logic.checking.findings import Edit
from spade_logic.checking.subject import PipelineSubject, Values, steps
from spade_logic.documents.outline import Node
from spade_logic.documents.scalars import spelled
from spade_logic.documents.source import Path
from spade_logic.rulebook.definitions import Columns, Remedy
from spade_logic.support.text import quote


class Editor:
    def __init__(self, subject: PipelineSubject) -> None:
        self._subject = subject
        self._source = subject.source

    @cached_property
    def _aliases(self) -> dict[Node, list[Node]]:
        """The uses of each anchored node."""
        aliases: dict[Node, list[Node]] = {}
        for node in self._source.outline.walk() if b"*" in self._source.data else ():
            if node.target:
                aliases.setdefault(node.target, []).append(node)
        return aliases

    @cached_property
    def _mentions(self) -> dict[str, list[Path]]:
        mentions: dict[str, list[Path]] = {}
        for name, path in self._subject.pipeline.mentions():
            mentions.setdefault(name, []).append(path)
        return mentions

    @cached_property
    def _scalars(self) -> dict[int, Node]:
        scalars = (node for node in self._source.outline.walk() if node.kind == "scalar")
        return {node.end: node for node in scalars if node.start < node.end}

    def edits(self, remedy: Remedy, values: Values, kinds: Columns) -> tuple[Edit, ...]:
        """Nothing, where an edit would also change another place through an alias."""
        value = (
            self._subject.name(kinds[remedy.value], values[remedy.value]) if remedy.value else ""
        )
        if remedy.action == "rename":
            return self.renaming(
                self._subject.name(kinds[remedy.at.root], values[remedy.at.root]), value
            )
        if remedy.at.root == "span":
            node = self._scalars.get(int(steps(remedy.at, values)[1]))
            return (_replacing(node, remedy.action, value),) if node else ()
        address = self._subject.address(remedy.at, values, kinds)
        if address is None or address[0] is not self._source:
            return ()
        key = node = self._source.outline
        for depth, step in enumerate(address[1], 1):
            entry, last = node.entry(step), depth == len(address[1])
            if node in self._aliases or (entry is None and not last):
                return ()
            if entry:
                key, node = entry
            elif node.kind == "mapping" and remedy.action != "quote" and not remedy.at.key:
                return self._adding(node, str(step), _spelling(remedy.action, value))
            elif step != "block":  # A bare reference is its own block.
                return ()
        node = key if remedy.at.key else node
        if (
            node in self._aliases
            or (node.target or node).kind != "scalar"
            or node.start == node.end
        ):
            return ()
        return (self._keeping_style(node, _replacing(node, remedy.action, value)),)

    def renaming(self, old: str, new: str) -> tuple[Edit, ...]:
        """Rename a short code wherever it is an id or a reference, and nowhere else."""
        entries = (self._source.outline.definition(path) for path in self._mentions.get(old, ()))
        nodes = {entry[1]: None for entry in entries if entry}
        edits = []
        for node in nodes:
            if node.target not in nodes:
                edits.append(self._keeping_style(node, Edit(node.start, node.end, quote(new))))
            for use in self._aliases.get(node, ()):
                if use not in nodes:
                    edits.append(Edit(use.start, use.end, quote(old)))
        return tuple(sorted(edits))

    def _keeping_style(self, node: Node, edit: Edit) -> Edit:
        written = self._source.text[node.start : node.end]
        if written[:1] in "|>":
            # A block scalar's span takes in the line ends after it.
            return edit._replace(end=node.start + len(written.rstrip()))
        single = written[:1] == "'" and edit.text[:1] == '"' and not {"\\", "'"} & set(edit.text)
        return edit._replace(text=f"'{edit.text[1:-1]}'") if single else edit

    def _adding(self, mapping: Node, key: str, value: str) -> tuple[Edit, ...]:
        if not mapping.children:
            return ()
        source, end = self._source, mapping.children[-1].end
        if source.text[mapping.children[0].start] == '"':  # JSON stays JSON.
            key, value = quote(key), value if value[:1] == '"' else quote(value)
        if not mapping.flow:
            line = source.position(end - 1)[0]
            end = source.line_starts[line - 1] + len(source.line(line))
            indent = source.indent_of(mapping)
            return (Edit(end, end, f"{source.line_end}{indent}{key}: {value}"),)
        if source.text[mapping.start] not in "{&!":  # [block: x] is a mapping without braces.
            return ()
        return (Edit(end, end, f", {key}: {value}"),)


def _spelling(action: str, value: str) -> str:
    return spelled(value) if action == "set" else value


def _replacing(node: Node, action: str, value: str) -> Edit:
    return Edit(
        node.start, node.end, quote(node.text) if action == "quote" else _spelling(action, value)
    )
