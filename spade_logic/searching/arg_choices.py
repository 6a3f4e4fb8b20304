"""The choice of args, among only those values that one slice can tell apart."""

from collections.abc import Iterable, Iterator, Sequence, Set
from enum import Enum

from spade_logic.datalog.engines.clingo import call, fact
from spade_logic.datalog.language.syntax import Var
from spade_logic.datalog.language.values import Row, Value, in_order
from spade_logic.facts.arg_texts import ARG_TEXT_FACTS
from spade_logic.searching import choices
from spade_logic.searching.arguments import Setting
from spade_logic.searching.domains import Domains
from spade_logic.searching.grounding import narrowing
from spade_logic.searching.slicing import KEPT, Slice, narrowed_rows


class Args(Enum):
    GOOD = "only the values that are likely to run"
    SEEN = "every value, of the args that the slice can see"
    ALL = "every value of every arg"


class ArgChoices:
    """An arg that the slice cannot see is not chosen, and gets a good value.

    Some inputs, such as `uri`, have rows for the text of any arg. Under `Args.SEEN`, the
    solver is left free to suppose a text that no chosen arg has.
    """

    def __init__(self, domains: Domains, part: Slice, tried: Args) -> None:
        self._domains = domains
        inputs = part.inputs.items()
        self._of_blocks = {name: use for name, use in inputs if domains.is_about_args(use[0])}
        self._of_texts = {name: use for name, use in inputs if use[0] in ARG_TEXT_FACTS.relations}
        self.uses = {*self._of_blocks, *self._of_texts}
        self.reads_texts = bool(self._of_texts)
        self.supposes_texts = bool(self._of_texts) and tried is Args.SEEN
        self._rows: dict[Setting, dict[str, frozenset[Row]]] = {}
        for name, (relation, pattern) in self._of_blocks.items():
            wanted = _wanted_args(part, name)
            for setting, rows in domains.arg_facts.by_setting(relation).items():
                is_wanted = wanted is None or setting[0] in wanted
                if is_wanted and (narrowed := narrowed_rows(rows, pattern[1:])):
                    self._rows.setdefault(setting, {})[name] = frozenset(narrowed)
        by_text = bool(self._of_texts) and tried is Args.ALL
        seen = {name for name, _ in self._rows}
        alike: dict[object, list[Setting]] = {}
        for name in domains.values if seen or by_text else ():
            for setting in ((name, each) for each in domains.values[name]):
                if by_text or name in seen:
                    view = (
                        *self._rows.get(setting, {}).items(),
                        by_text and domains.arg_facts.text(setting),
                    )
                    alike.setdefault((name, view), []).append(setting)
        self._classes = list(alike.values())
        if tried is Args.GOOD:
            good = {(name, v[0]) for args in domains.good.values() for name, v in args.items()}
            self._classes = [each for each in self._classes if not good.isdisjoint(each)]
        self._numbers = {each: n for n, members in enumerate(self._classes) for each in members}

    def lines(self) -> Iterator[str]:
        if not self.uses:
            return
        yield choices.ARGS
        domains = self._domains
        yield from (fact("_stray", (name,)) for name in domains.strays)
        for number, members in enumerate(self._classes):
            yield fact("_setting", (number, members[0][0]))
            for name, rows in self._rows.get(members[0], {}).items():
                yield from (fact(f"{name}#table", (number, *row)) for row in in_order(rows))
            if self._of_texts and len(texts := set(map(domains.arg_facts.text, members))) == 1:
                yield fact("_text_of", (number, *texts))
        for type_name, args in domains.good.items():
            for name, values in args.items():
                if (name, values[0]) in self._numbers:
                    yield fact("_declared", (type_name, name))
                    yield fact("_good", (type_name, self._numbers[name, values[0]]))
        for name, (_, pattern) in self._of_blocks.items():
            head, (block, *_) = narrowing(pattern)
            table = call(f"{name}#table", ["S", *head[pattern[0] == KEPT :]])
            yield f"{call(name, head)} :- _arg({block}, S), {table}."
        for name, (relation, pattern) in self._of_texts.items():
            yield from (fact(f"{name}#table", r) for r in domains.arg_facts.model.rows(relation))
            head, (_, *columns) = narrowing((KEPT, *pattern[1:]))
            table = call(f"{name}#table", ["C0", *columns])
            only = "" if isinstance(pattern[0], Var) else f", C0 = {narrowing(pattern)[1][0]}"
            yield f"{call(name, head[pattern[0] != KEPT :])} :- _text(C0), {table}{only}."
            if self.supposes_texts:
                yield f"{{ _text(C0) }} :- {table}."

    def of_block(self, type_name: str, numbers: Iterable[int]) -> dict[str, str]:
        chosen = dict(self._classes[number][0] for number in numbers)
        args = {}
        for name, (good, *_) in self._domains.good.get(type_name, {}).items():
            if name in chosen or (name, good) not in self._numbers:
                args[name] = next(self.alternatives(type_name, name, chosen.get(name, good)))
        return args | {name: value for name, value in chosen.items() if name not in args}

    def alternatives(self, type_name: str, name: str, value: str) -> Iterator[str]:
        """The values that the slice cannot tell from this one, the best first."""
        number = self._numbers.get((name, value))

        def alike(values: Sequence[str]) -> Iterator[str]:
            return (each for each in values if self._numbers.get((name, each)) == number)

        yield from alike(self._domains.good.get(type_name, {}).get(name, ()))
        yield from alike(self._domains.values.get(name, ()))


def _wanted_args(part: Slice, relation: str) -> Set[Value] | None:
    """The only args of which the clauses can use a row, where their tables say so."""
    pattern = part.inputs[relation][1]
    if pattern[1] != KEPT:
        return None
    wanted: set[Value] = set()
    for clause in (each for own in part.clauses.values() for each in own):
        for name in (a.terms[pattern[0] == KEPT] for a in clause.atoms if a.relation == relation):
            listed = [
                {row[atom.terms.index(name)] for row in part.tables[atom.relation]}
                for atom in clause.atoms
                if name in atom.terms and atom.relation in part.tables and not atom.negated
            ]
            if not listed:
                return None
            wanted |= set.intersection(*listed)
    return wanted
