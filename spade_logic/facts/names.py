"""The one name by which the rules know each block."""

from collections.abc import Mapping

from spade_logic.documents import uuids
from spade_logic.documents.pipeline import Pipeline


class BlockNames:
    """A UUID goes by the way in which it is first written as an id or, failing that, as a target.

    A block that repeats an id cannot go by it, and is called by its position, such as "#5".
    """

    def __init__(self, pipeline: Pipeline, ids: Mapping[str, str]) -> None:
        self.ids = ids
        """The UUID of each id and target, as written."""
        written = [block[1] for block in pipeline.blocks]
        self.at = {block[0]: block[1] for block in pipeline.blocks}
        """The name of the block at each position."""
        self._respelled: dict[str, str] = {}
        distinct = set(ids.values())
        if len(distinct) < len(ids) or len(set(written)) < len(written):
            self._name_repeats(pipeline, written)
        self.targets = dict(self._respelled)
        """The targets that go by another name than their own. The nil UUID reaches no block."""
        if uuids.NIL in distinct:
            self.targets.update({name: "" for name, uuid in ids.items() if uuid == uuids.NIL})

    def _name_repeats(self, pipeline: Pipeline, written: list[str]) -> None:
        first: dict[str, str] = {}
        for name in *written, *(reference[2] for reference in pipeline.references):
            self._respelled[name] = first.setdefault(self.ids[name], name)
        seen = set()
        for position, name, _ in pipeline.blocks:
            if self.ids[name] in seen:
                self.at[position] = f"#{position}"
            seen.add(self.ids[name])

    def of_id(self, written: str) -> str:
        return self._respelled.get(written, written)
