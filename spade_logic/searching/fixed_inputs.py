"""The input relations that are the same in every witness, such as the keys and the pins.

Beyond the space, their rows can be added or go missing. So a goal that no such change could meet
is known to be met by nothing, and any other is not called impossible.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property

from spade_logic.datalog.engines.clingo import call, written_value
from spade_logic.datalog.language.values import Value
from spade_logic.searching.domains import DANGLING, OTHER, PROBE, Domains
from spade_logic.searching.slicing import Slice


class FixedInputs:
    def __init__(self, domains: Domains, part: Slice, signs: Mapping[str, set[bool]]) -> None:
        self._domains = domains
        self._part = part
        self._signs = signs

    def lines(self, relation: str) -> Iterator[str]:
        kinds = self._domains.kinds(relation)
        signs = self._signs
        wanted = {s for n, use in self._part.inputs.items() if use[0] == relation for s in signs[n]}
        columns = [f"C{at}" for at in range(len(kinds))]
        real, added, lost = (
            call(f"_{each}_{relation}", columns) for each in ("in", "more", "less")
        )
        usual = call(f"_usual_{relation}", columns)
        for row in self._domains.plain.rows(relation):
            cells = ["Block" if cell == PROBE else written_value(cell) for cell in row]
            yield call(f"_usual_{relation}", cells) + (
                " :- _block(Block)." if PROBE in row else "."
            )
        yield f"{real} :- {usual}, not {lost}. {real} :- {added}."
        yield f"_beyond({written_value(relation)}) :- {added}."
        yield f"_beyond({written_value(relation)}) :- {lost}."
        if False in wanted:
            yield f"{{ {lost} }} :- {usual}."
        if True in wanted:
            ranges = [self._unusual_range(relation, at, kind) for at, kind in enumerate(kinds)]
            yield f"{{ {added} }} :- {', '.join(ranges) or '#true'}."

    def _unusual_range(self, relation: str, column: int, kind: str) -> str:
        about_blocks = self._domains.kinds(relation)[0] == "block"
        if kind == "block" and about_blocks:
            return f"_block(C{column})"
        if kind == "index" and about_blocks:
            return f"_listed(C0, C{column})"
        values = [*self.unusual_values(relation, column), *DANGLING * (kind == "block")]
        return f"C{column} = ({'; '.join(map(written_value, values))})"

    def unusual_values(self, relation: str, column: int) -> list[Value]:
        mentioned = self._domains.mentioned(relation, column)
        if self._domains.kinds(relation)[column] == "number":
            return [1, *(each for each in mentioned if not isinstance(each, str))]
        return [OTHER, *{self._role(value): value for value in mentioned}.values()]

    def _role(self, value: Value) -> object:
        """Two values act alike if no clause has either, and the tables say the same of both."""
        rows = {
            (name, tuple(None if cell == value else cell for cell in row))
            for name, table in self._part.tables.items()
            for row in table
            if value in row
        }
        return frozenset(rows) if rows and value not in self._in_clauses else value

    @cached_property
    def _in_clauses(self) -> set[object]:
        return self._part._replace(tables={}).constants(self._part.inputs)
