"""What the rules know of the data on a wire, in words for `graph` and the editor."""

from contextlib import suppress
from functools import cached_property

from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.values import Value, in_order
from spade_logic.rulebook import interface
from spade_logic.support.errors import LimitError
from spade_logic.support.text import shorten


class Carried:
    def __init__(self, subject: PipelineSubject) -> None:
        self._model, self._masked = subject.model, subject.source.mask.text

    @cached_property
    def _can_list_columns(self) -> bool:
        """Every column of every output is too much for a very long chain that keeps adding some."""
        with suppress(LimitError):
            return bool(self._model.rows(interface.KNOWN_COLUMN))
        return False

    def columns(self, block: Value, output: Value) -> list[str]:
        if not self._can_list_columns:
            return []
        rows = self._model.matching(interface.KNOWN_COLUMN, {0: block, 1: output})
        return sorted(self._masked(str(row[2])) for row in rows)

    def phrases(self, block: Value, output: Value, most_columns: int) -> list[str]:
        """The format, the other traits and then the columns, as far as they are known."""
        wire = {0: block, 1: output}
        rows = in_order(self._model.matching(interface.KNOWN_DATA, wire))
        phrases = [str(value) for *_, trait, value in rows if trait == "format"]
        phrases += [
            f"{trait} {shorten(self._masked(str(value)), 40)}"
            for *_, trait, value in rows
            if trait not in ("format", "extension")
        ]
        if columns := self.columns(block, output):
            left_out = len(columns) - most_columns
            listed = ", ".join(columns[:most_columns]) + f" and {left_out} more" * (left_out > 0)
            is_complete = self._model.matching(interface.ALL_KNOWN, wire)
            phrases.append(f"columns {listed}" if is_complete else f"columns include {listed}")
        return phrases
