"""A sample: a space of real pipelines, in which each arg takes one of a list of values."""

from collections.abc import Mapping, Sequence, Set
from itertools import groupby, permutations, product, zip_longest
from operator import itemgetter

from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.clingo import call, fact, rule, written_value
from spade_logic.datalog.language.values import Row, Value, in_order
from spade_logic.facts.arg_texts import ARG_TEXT_FACTS
from spade_logic.rulebook import interface
from spade_logic.searching.deciding.programs import Program
from spade_logic.searching.deciding.slicing import KEPT, Slice, narrowed_rows
from spade_logic.searching.deciding.solving import Solution
from spade_logic.searching.deciding.space import BLOCK, Space
from spade_logic.searching.deciding.unknowns import SMALL, Unknown, domain_of
from spade_logic.searching.witnesses.drafts import Block, drafts, loaded, pipeline_text
from spade_logic.searching.witnesses.values import Values

Setting = tuple[str, str]
"""An arg's name and value."""
_PROBE = "@probe"

# A setting's number stands for all those values of one arg that the goal cannot tell apart.
_ARGS = """
_takes(Block, Name) :- _in_has_type(Block, Type), _good(Type, Name, _).
_may_have(Type, Name) :- _good(Type, Name, _).
{ _setting(Block, Number) : _sets(Number, Name) } 1 :-
    _in_has_type(Block, Type), _may_have(Type, Name).
_has(Block, Name) :- _setting(Block, Number), _sets(Number, Name).
_typed(Block, Number, Type) :-
    _setting(Block, Number), _sets(Number, Name), _in_has_type(Block, Type), _may_have(Type, Name).
_is_good(Block, Name) :-
    _in_has_type(Block, Type), _good(Type, Name, Number), _setting(Block, Number).
_odd(4, arg(Block, Name)) :- _takes(Block, Name), not _has(Block, Name).
_odd(4, arg(Block, Name)) :- _has(Block, Name), not _takes(Block, Name).
_odd(2, value(Block, Name)) :- _takes(Block, Name), not _is_good(Block, Name).
_text(Text) :- _setting(_, Number), _text_of(Number, Text).
"""
_REFERENCE_KEYS = """
_in_reference_key(B, Index, "block") :- _is_explicit(B, Index), not _in_reference(B, Index, "").
_in_reference_key(B, Index, "output") :- _is_explicit(B, Index), not _in_explicit(B, Index, "").
_in_reference_key(B, Index, "as") :- _is_aimed(B, Index).
"""


class Sample(Space):
    """A `quick` sample is much smaller. Its blocks come in order, each arg is missing or has the
    value that is likeliest to run, and all types share a few names for their ports.
    """

    covers_every_file = False

    def __init__(
        self, program: Program, values: Values, any_type: bool, quick: bool, part: Slice
    ) -> None:
        self._values = values
        types = program.project.all_types
        ports = [*types.rows(interface.DECLARES_OUTPUT), *types.rows(interface.DATA_INPUT)]
        self._args = {row[:2] for row in types.rows(interface.SCALAR_INPUT)}
        self._shared: dict[Row, Value] = {port[:2]: port[1] for port in ports}
        """For each type and port, the port's name in this sample."""
        if quick and values.texts.isdisjoint(self._shared.values()):
            for _, own in groupby(sorted(self._shared), key=lambda port: port[0]):
                self._shared |= {port: f"port {at:03}" for at, port in enumerate(own)}
            part = part._replace(tables={n: self._renamed(rows) for n, rows in part.tables.items()})
        super().__init__(program, part, any_type)
        self._classes: list[list[Setting]] = []
        self.lines += ["_orderly."] * quick
        if interface.REFERENCE_KEY in self.read:
            self.choose([interface.EXPLICIT])
            self.lines.append(_REFERENCE_KEYS)
            keys = domain_of(["block", "output", "as"])
            self.domains[interface.REFERENCE_KEY] = [domain_of([BLOCK]), SMALL, keys]
        self._of_args = list(filter(program.is_about_args, self.read))
        self._of_texts = [name for name in self.read if name in ARG_TEXT_FACTS.relations]
        if self._of_args or self._of_texts:
            self._add_args(quick)
        self._numbers = {each: n for n, members in enumerate(self._classes) for each in members}
        self.lines += (
            fact("_good", (type_name, name, self._numbers[name, good[0]]))
            for type_name, args in values.good.items()
            for name, good in args.items()
            if (name, good[0]) in self._numbers
        )
        self._add_usual([name for name in self.read if name not in self.domains])

    def _renamed(self, rows: set[Row]) -> set[Row]:
        """Renames each port that stands in a row beside its block type."""
        columns = range(len(next(iter(rows), ())))
        for owner, at in permutations(columns, 2):
            pairs = map(itemgetter(owner, at), rows)
            if all(pair in self._shared or pair in self._args for pair in pairs):
                renamed = ((r, self._shared.get((r[owner], r[at]), r[at])) for r in rows)
                rows = {(*row[:at], name, *row[at + 1 :]) for row, name in renamed}
        return rows

    def port_names(self, side: str) -> list[Value | Unknown]:
        relation = interface.DECLARES_OUTPUT if side == "output" else interface.DATA_INPUT
        rows = self.program.project.all_types.rows(relation)
        names = {str(self._shared[row[:2]]) for row in rows if row[0] in self.program.types}
        return [*sorted({"other", *names, *self._values.texts} - {""})]

    def _add_usual(self, relations: Sequence[str]) -> None:
        """Gives the inputs that are not varied, such as a block's keys, the rows of any draft."""
        probe = pipeline_text([Block(_PROBE, self.program.types[0], {"a": "b"})])
        model = loaded(self.program.project, probe).model
        for relation in relations:
            rows = [[BLOCK if c == _PROBE else c for c in row] for row in model.rows(relation)]
            columns = range(len(self.program.kinds(relation)))
            self.domains[relation] = [domain_of(row[at] for row in rows) for at in columns]
            for row in rows:
                cells = (written_value(c) if isinstance(c, Value) else "B" for c in row)
                body = ["_block(B)"] if BLOCK in row else []
                self.lines.append(rule(call(f"_in_{relation}", cells), body))

    def _add_args(self, only_good: bool) -> None:
        values, program = self._values, self.program
        if only_good:
            settings = [(n, good[0]) for args in values.good.values() for n, good in args.items()]
        else:
            settings = [(name, value) for name, own in values.tried.items() for value in own]
            # A stray arg is tried on the types that the goal names, and on one that has few args.
            manifests = program.project.catalog.everything
            simplest = min(program.types, key=lambda name: len(manifests[name].inputs))
            hosts = {simplest, *(name for name in program.types if name in program.named)}
            strays = (n for n in values.tried if n in values.strays or n.startswith("extra_"))
            self.lines += (fact("_may_have", pair) for pair in product(sorted(hosts), strays))
        facts = _Facts(program, list(dict.fromkeys(settings)))
        by_text = any(a.relation in self._of_texts for c in program.goal.clauses for a in c.atoms)
        self._classes = self._alike(facts, by_text)
        self.lines.append(_ARGS)
        texts = {facts.text(members[0]) for members in self._classes}
        for number, (setting, *_) in enumerate(self._classes):
            self.lines.append(fact("_sets", (number, setting[0])))
            self.lines += [fact("_text_of", (number, facts.text(setting)))] * by_text
        for relation in self._of_args:
            by_setting = facts.of(relation)
            classes = enumerate(self._classes)
            rows = [(n, *row) for n, own in classes for row in by_setting.get(own[0], ())]
            columns = self._add_table(relation, rows, len(program.kinds(relation)) - 1)
            self.domains[relation] = [domain_of([BLOCK]), *self.domains[relation][1:], self.types]
            body = ["_typed(B, C0, T)", call(f"_table_{relation}", columns)]
            self.lines.append(rule(call(f"_in_{relation}", ["B", *columns[1:], "T"]), body))
        unused = set(map(facts.text, facts.settings)) - texts
        for relation in self._of_texts:
            rows = [row for row in facts.model.rows(relation) if row[0] not in unused]
            columns = self._add_table(relation, rows, len(program.kinds(relation)))
            is_given = by_text and all(row[0] in texts for row in rows)
            body = [call(f"_table_{relation}", columns), *["_text(C0)"] * is_given]
            self.lines.append(rule(call(f"_in_{relation}", columns), body))

    def _add_table(self, relation: str, rows: Sequence[Row], width: int) -> list[str]:
        self.lines += (fact(f"_table_{relation}", row) for row in in_order(rows))
        self.domains[relation] = [domain_of(row[at] for row in rows) for at in range(width)]
        return [f"C{at}" for at in range(width)]

    def _alike(self, facts: "_Facts", by_text: bool) -> list[list[Setting]]:
        """Groups the settings that the slice cannot tell apart, less the args that it ignores."""
        views: dict[Setting, list[object]] = {}
        for name, (relation, pattern) in self.part.inputs.items():
            wanted = _wanted_args(self.part, name) if relation in self._of_args else set()
            for setting, rows in facts.of(relation).items() if wanted != set() else ():
                is_wanted = wanted is None or setting[0] in wanted
                if is_wanted and (seen := narrowed_rows(rows, pattern[1:-1])):
                    views.setdefault(setting, []).append((name, frozenset(seen)))
        visible = {name for name, _ in views}
        alike: dict[object, list[Setting]] = {}
        for setting in (each for each in facts.settings if by_text or each[0] in visible):
            view = setting[0], *views.get(setting, ()), by_text and facts.text(setting)
            alike.setdefault(view, []).append(setting)
        return list(alike.values())

    def candidates(self, solution: Solution) -> list[PipelineSubject]:
        def args_of(block: Unknown, type_name: str) -> dict[str, str]:
            """Of the values that the slice cannot tell from the chosen one, takes the best."""
            numbers = sorted(n for each, n in solution.rows.get("_setting", ()) if each == block)
            args = dict(self._classes[number][0] for number in numbers)
            own = self._values.good.get(type_name, {})
            for name, good in self._values.good_for(block, type_name).items():
                number = self._numbers.get((name, args.get(name, own[name][0])))
                if name in args or number is None:
                    alike = (each for each in good if self._numbers.get((name, each)) == number)
                    args[name] = next(alike, None) or args[name]
            return {name: args[name] for name in (*own, *args) if name in args}

        ports = {(owner, shared): port for (owner, port), shared in self._shared.items()}
        return drafts(self.program.project, solution, args_of, ports)


class _Facts:
    """The input facts that each setting gives. One pipeline that has them all is read for this."""

    def __init__(self, program: Program, settings: Sequence[Setting]) -> None:
        self.settings = settings
        by_name: dict[str, list[Setting]] = {}
        for setting in settings:
            by_name.setdefault(setting[0], []).append(setting)
        layers = enumerate(zip_longest(*by_name.values()))
        self._layers = {f"@b{at}": dict(filter(None, layer)) for at, layer in layers}
        blocks = [Block(name, "", args) for name, args in self._layers.items()]
        self.model = loaded(program.project, pipeline_text(blocks)).model
        self._rows: dict[str, dict[Setting, list[Row]]] = {}

    def of(self, relation: str) -> Mapping[Setting, Sequence[Row]]:
        """Each setting's rows of a relation about args, without the column for the block."""
        if relation not in self._rows:
            rows = self._rows[relation] = {}
            for row in self.model.rows(relation):
                name = str(row[1])
                rows.setdefault((name, self._layers[str(row[0])][name]), []).append(row[1:])
        return self._rows[relation]

    def text(self, setting: Setting) -> Value:
        return self.of(interface.ARGUMENT)[setting][0][-1]


def _wanted_args(part: Slice, relation: str) -> Set[Value] | None:
    """The args whose rows of an input can join the tables beside it; None if any arg's can."""
    pattern = part.inputs[relation][1]
    if pattern[1] != KEPT:
        return None
    wanted: set[Value] = set()
    for clause in part.all_clauses:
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
