"""The text of each line of a proof, with credentials masked."""

from spade_logic.checking.templates import shown
from spade_logic.datalog.language.lowering import helper_role
from spade_logic.datalog.language.syntax import (
    Atom,
    Bindings,
    Clause,
    Condition,
    Expression,
    Test,
    Var,
    as_written,
    evaluate,
    show,
    show_expression,
    variables,
)
from spade_logic.datalog.language.values import Value
from spade_logic.datalog.proofs.search import Fact
from spade_logic.querying.explanation import Explanation
from spade_logic.support.errors import Place
from spade_logic.support.resources import shown_path
from spade_logic.support.text import counted, shorten

_LONGEST_PATH = 6
_LISTED = 3


class Wording:
    def __init__(self, explanation: Explanation) -> None:
        self._explanation = explanation

    def value(self, value: Value) -> str:
        return show_expression(self._short(value))

    def _short(self, value: Value) -> Value:
        folding, value = self._explanation.depth is None, shown(self._explanation.subject, value)
        return shorten(value, 80) if folding and isinstance(value, str) else value

    def values(self, values: list[Value]) -> str:
        return ", ".join(map(self.value, values[:_LISTED])) + ", ..." * (len(values) > _LISTED)

    def bindings(self, bindings: Bindings) -> str:
        named = ((each.name, value) for each, value in bindings.items() if each.name[0] != "#")
        return ", ".join(f"{name} = {self.value(value)}" for name, value in named)

    def condition(self, condition: Condition, bindings: Bindings) -> str:
        """A condition with its values. In an internal relation, numbers get column names."""
        if isinstance(condition, Test) or condition.relation not in self._explanation.relations:
            return show(condition, {each: self._short(it) for each, it in bindings.items()})
        relation = self._explanation.relations[condition.relation]
        name, terms = as_written(condition)
        parts, labelled = [], False
        for term, column in zip(terms, relation.columns, strict=True):
            is_number = isinstance(evaluate(term, bindings), int | float)
            labelled = labelled or (is_number and relation.role != "public")
            if not labelled or term != Var("_"):
                parts.append(f"{column}=" * labelled + self._term(term, bindings))
        return f"{'~' * condition.negated}{name}({', '.join(parts)})"

    def _term(self, term: Expression, bindings: Bindings) -> str:
        value = evaluate(term, bindings)
        if value is None and isinstance(term, Var) and term.name[0] == "#":
            return "_"
        return show_expression(term) if value is None else self.value(value)

    def test(self, test: Test, bindings: Bindings, outcome: str) -> str:
        """A test with its values. A comparison of numbers keeps its variables' names too."""
        used = {each: bindings[each] for each in variables(test) if each in bindings}
        numeric = any(not isinstance(value, str) for value in used.values())
        if (
            numeric
            and not as_written(test)[0].isidentifier()
            and all(each.name[0] != "#" for each in used)
        ):
            return f"{show(test)}  {outcome}, with {self.bindings(used)}"
        return f"{self.condition(test, used)}  {outcome}"

    def fact(self, fact: Fact) -> str:
        """A row and, if it is an input, where it is written."""
        clauses = self._explanation.search.clauses.get(fact.relation)
        if clauses and (aggregate := clauses[0].aggregate) and helper_role(fact.relation):
            names = (*aggregate.by * (aggregate.function == "len_"), aggregate.value)
            listed = ", ".join(each.name for each in names if each)
            return f"{aggregate.function}({listed}, ...) is {self.value(fact.row[-1])}"
        text = self.condition(Atom(fact.relation, fact.row, Place("")), {})
        if clauses:
            return text
        has_place = self._explanation.relations[fact.relation].at is not None
        return f"{text}  at {self._explanation.origin(fact)}" if has_place else f"{text}  input"

    def clause(self, clause: Clause) -> str:
        aggregate = f"{clause.aggregate.function} in " if clause.aggregate else ""
        return f"by {aggregate}{shown_path(clause.place.path)}:{clause.place.line}"

    def path(self, path: list[Value]) -> str:
        nodes = [self.value(each) for each in path[:3] + path[3:][-_LONGEST_PATH + 3 :]]
        if len(path) > _LONGEST_PATH:
            nodes.insert(3, "...")
        return f"through {counted(len(path) - 1, 'step')}: {' -> '.join(nodes)}"

    def choice(self, clause: Clause, winner: Value) -> str:
        """Why a `min_` or a `max_` has this value, and not one of the others."""
        assert clause.aggregate
        least, keys = clause.aggregate.function == "min_", clause.aggregate.by
        if keys:
            order = ", ".join(each.name for each in keys)
            return f"{self.value(winner)} has the {'least' if least else 'greatest'} {order}"
        if isinstance(winner, str):
            return f"{self.value(winner)} comes {'first' if least else 'last'} by name"
        return f"{self.value(winner)} is the {'least' if least else 'greatest'}"
