"""An explanation as an indented tree."""

from collections.abc import Iterator

from spade_logic.datalog.language.syntax import (
    Atom,
    Bindings,
    Clause,
    Condition,
    Test,
    evaluate,
    show,
    show_expression,
)
from spade_logic.datalog.language.values import Value
from spade_logic.datalog.proofs.prover import Derivation, Fact
from spade_logic.querying.explanation import Explanation, Reason
from spade_logic.querying.goals import ANSWER
from spade_logic.reports.batch import one_line
from spade_logic.support.resources import shown_path
from spade_logic.support.text import counted, printable, shorten

_SCREEN_LINES = 20
_SCREEN_DEPTH = 5
_WIDEST_INDENT = 30
_LEAF = {Atom: "absent", Test: "holds"}

Line = Fact | str
"""A fact with a proof of its own, or finished text."""


def explanation_text(explanation: Explanation) -> str:
    return "".join(printable(line) + "\n" for line in _Writer(explanation).lines())


class _Writer:
    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.proof = explanation.prover.proof
        self.folding = explanation.depth is None

    def lines(self) -> Iterator[str]:
        explanation = self.explanation
        if explanation.question is None and not explanation.claims:
            yield "No findings. To see why a rule is quiet, give its relation as a goal."
        for number, (fact, finding) in enumerate(explanation.claims):
            yield from [""] * bool(number)
            yield one_line(finding) if finding else self._answer(fact)
            yield from self._tree([fact] if finding else self._premises(fact))
        if explanation.total > len(explanation.claims):
            more = counted(explanation.total - len(explanation.claims), "more answer")
            yield from ("", f"... and {more}; fill in a variable to explain one of them.")
        for reason in explanation.reasons:
            yield "no"
            yield from self._why_not(reason, "  ")

    def _answer(self, fact: Fact) -> str:
        pairs = zip(self.explanation.relations[ANSWER].columns, fact.row, strict=True)
        shown = ", ".join(f"{name} = {show_expression(value)}" for name, value in pairs)
        return f"yes, with {shown}" if shown else "yes"

    def _tree(self, roots: list[Line]) -> Iterator[str]:
        deepest = _SCREEN_DEPTH if self.folding else self.explanation.depth or float("inf")
        stack = [(1, line) for line in reversed(roots)]
        proved: set[Fact] = set()
        written, cut = 0, False
        while stack and not (self.folding and written == _SCREEN_LINES):
            depth, line = stack.pop()
            if isinstance(line, Fact):
                fact, way = line, self.proof[line]
                if fact in proved and self.folding:
                    continue
                line = f"{self._atom(*fact)}  {self._source(fact, way)}"
                if way and way.clause.body and (fact in proved or depth >= deepest):
                    line += "  (as above)" if fact in proved else "  ..."
                    cut = cut or fact not in proved
                else:
                    stack += [(depth + 1, each) for each in reversed(self._premises(fact))]
                    proved.add(fact)
            written += 1
            indent = "  " * min(depth, _WIDEST_INDENT) + (f"[{depth}] " * (depth > _WIDEST_INDENT))
            yield indent + line
        if stack or cut:
            yield "  ... --depth N shows N levels, and --depth 0 or --format json every step"

    def _premises(self, fact: Fact) -> list[Line]:
        """When folding, a bookkeeping step gives way to the facts that it rests on."""
        lines: list[Line] = []
        stack, seen = self._conditions(fact)[::-1], set()
        while stack and not (self.folding and len(lines) > _SCREEN_LINES):
            line = stack.pop()
            if line in seen:
                continue
            seen.add(line)
            if isinstance(line, Fact) and self.folding and self._is_bookkeeping(line.relation):
                way = self.proof[line]
                # A rule's own tally would bring up every row that it counted.
                if way and (len(way.solutions) == 1 or "#" in line.relation):
                    stack += reversed(way.premises)
            else:
                lines.append(line)
        # Leaves first, so that a proof cut short still shows what each step read.
        return sorted(lines, key=self._has_premises) if self.folding else lines

    def _has_premises(self, line: Line) -> bool:
        return isinstance(line, Fact) and bool((way := self.proof[line]) and way.clause.body)

    def _is_bookkeeping(self, relation: str) -> bool:
        known = self.explanation.relations.get(relation)
        return known is None or known.role == "bookkeeping"

    def _conditions(self, fact: Fact) -> list[Line]:
        way = self.proof[fact]
        return [
            used or f"{self._condition(each, bindings)}  {_LEAF[type(each)]}"
            for bindings, facts in (way.solutions if way else ())
            for each, used in zip(way.clause.body if way else (), facts, strict=True)
        ]

    def _source(self, fact: Fact, way: Derivation | None) -> str:
        if way is None:
            return f"at {self.explanation.origin(fact)}"
        aggregate = f"{way.clause.aggregate.function} in " if way.clause.aggregate else ""
        return f"by {aggregate}{_clause_place(way.clause)}"

    def _why_not(self, reason: Reason, indent: str) -> Iterator[str]:
        clause, condition, attempts, rows = reason.obstacle
        if clause.head.relation != ANSWER:
            yield f"{indent}by {_clause_place(clause)}, {show(clause.head)}:"
            indent += "  "
        if condition is None:
            yield f"{indent}the body holds, but {clause.head.relation} has another value"
        else:
            yield f"{indent}{self._condition(condition, attempts[0])}  fails"
            for bindings in filter(None, attempts):
                named = (pair for pair in bindings.items() if pair[0].name[0] != "#")
                shown = ", ".join(
                    f"{name.name} = {self._value('id', value)}" for name, value in named
                )
                yield f"{indent}  with {shown}"
        atom = condition or clause.head
        for row in rows if isinstance(atom, Atom) else ():
            assert isinstance(atom, Atom)
            is_input = self.explanation.relations[atom.relation].role == "input"
            place = f"  at {self.explanation.origin(Fact(atom.relation, row))}" if is_input else ""
            word = "because of" if atom.negated else "closest:"
            yield f"{indent}  {word} {self._atom(atom.relation, row)}{place}"
        for cause in reason.causes:
            yield from self._why_not(cause, indent + "  ")

    def _condition(self, condition: Condition, bindings: Bindings) -> str:
        if not isinstance(condition, Atom):
            return show(condition, bindings)
        kinds = self.explanation.relations[condition.relation].columns.values()
        shown = (
            show_expression(term)
            if (value := evaluate(term, bindings)) is None
            else self._value(kind, value)
            for term, kind in zip(condition.terms, kinds, strict=True)
        )
        return f"{'~' * condition.negated}{condition.relation}({', '.join(shown)})"

    def _atom(self, relation: str, row: tuple[Value, ...]) -> str:
        return self._condition(Atom(relation, row, self.explanation.relations[relation].place), {})

    def _value(self, kind: str, value: Value) -> str:
        """A position or a UUID is shown with the name of its block."""
        named = kind == "position" or (kind == "id" and isinstance(value, str))
        name = self.explanation.subject.name(kind, value) if named else ""
        if name[:1] == "@" and name != value:
            return f"{value if kind == 'position' else 'id'}:{name}"
        return show_expression(
            shorten(value, 80) if self.folding and isinstance(value, str) else value
        )


def _clause_place(clause: Clause) -> str:
    return f"{shown_path(clause.place.path)}:{clause.place.line}"
