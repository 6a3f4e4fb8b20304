"""The compiled engine: a stratum as one Python function."""

import marshal
from types import CodeType

from spade_logic.datalog.engines.loops import Loops, Source, key_of
from spade_logic.datalog.engines.runtime import CompiledStratum
from spade_logic.datalog.language.syntax import Atom, Clause, Condition, variables
from spade_logic.datalog.passes.joins import emptiness_tests, evaluation_order
from spade_logic.datalog.passes.strata import Gate, Stratum


def compile_stratum(stratum: Stratum) -> CompiledStratum:
    source = Source(stratum)
    if stratum.recursive:
        _Recursion(stratum, source).write()
    elif len(stratum.clauses) == 1 and stratum.clauses[0].body:
        source.emit(f"rows0 = {_solved(stratum.clauses[0], stratum, source)}")
    else:
        _write_base(stratum, source)
    result = (f"{source.constant(relation)}: {rows}" for relation, rows in source.rows.items())
    source.emit(f"return {{{', '.join(result)}}}")
    text = source.function()
    module = compile(text, "<rules>", "exec")
    code = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
    return CompiledStratum(
        marshal.dumps((code, tuple(source.constants))), text, stratum.relations[0]
    )


def _solved(clause: Clause, stratum: Stratum, source: Source) -> str:
    """Write a clause's loops. Returns the expression for its rows."""
    if _copies_a_relation(clause):
        source.emit(f"found = {source.table(clause.atoms[0].relation)}")
        return _folded(clause, source)
    declaration = len(source.lines)
    source.emit("found = ")
    loops = Loops(source, clause.collected, "found")
    loops.join(_guarded(clause, stratum))
    source.lines[declaration] += "{}" if loops.may_repeat else "[]"
    loops.finish("found[{}] = None" if loops.may_repeat else "found.append({})")
    return _folded(clause, source)


def _copies_a_relation(clause: Clause) -> bool:
    atom, distinct = clause.body[0], tuple(dict.fromkeys(variables(*clause.body)))
    alone = len(clause.body) == 1 and not atom.negated
    return alone and isinstance(atom, Atom) and atom.terms == distinct == clause.collected


def _guarded(clause: Clause, stratum: Stratum) -> list[Condition]:
    body = evaluation_order(clause, stratum)
    return [*emptiness_tests(body, stratum.sizes or {}), *body]


def _folded(clause: Clause, source: Source) -> str:
    if clause.aggregate is None:
        return "found"
    keys = clause.head.terms[:-1]
    shape = f"{clause.aggregate.layout(keys)[1]}, {len(keys)}"
    return f"fold({source.constant(clause.aggregate.function)}, found, {shape})"


def _write_base(stratum: Stratum, source: Source) -> None:
    """Write the facts, and the clauses that are not recursive."""
    for relation, rows in source.rows.items():
        own = (clause for clause in stratum.clauses if clause.head.relation == relation)
        facts = tuple(clause.head.terms for clause in own if not clause.body)
        source.emit(f"{rows} = {{}}" + (f".fromkeys({source.constant(facts)})" if facts else ""))
    for clause in stratum.clauses:
        if not clause.body or any(atom.relation in source.rows for atom in clause.atoms):
            continue
        rows = source.rows[clause.head.relation]
        if clause.aggregate:
            source.emit(f"for row in {_solved(clause, stratum, source)}: {rows}[row] = None")
        else:
            loops = Loops(source, clause.collected, rows)
            loops.join(_guarded(clause, stratum))
            loops.finish(f"{rows}[{{}}] = None")


class _Recursion:
    """Writes a recursive stratum as semi-naive evaluation, a row at a time.

    Each new row waits in a queue, and is then joined with the rows that have left their queues.
    Whole rounds would cost too much on a long chain. When the queues are empty, a gate opens.
    """

    def __init__(self, stratum: Stratum, source: Source) -> None:
        self._stratum = stratum
        self._source = source
        self._gates = stratum.gates

    def write(self) -> None:
        source, descent = self._source, self._stratum.descent
        _write_base(self._stratum, source)
        for rows in source.rows.values():
            source.emit(f"new_{rows} = [*{rows}]")
        source.emit("most = model.limits.rows")
        if descent:
            edge = source.constant(descent.edge and tuple(descent.edge))
            source.emit(f"waiting = Waiting(model, {edge}); releases = waiting.releases()")
        for gate in self._gates:
            if not any(atom.relation in source.rows for atom in gate.candidates.atoms):
                self._derive(gate.clause, None)
        source.open("while True")
        indexing = {relation: self._drain(relation) for relation in source.rows}
        source.emit(f"if {' or '.join(f'new_{rows}' for rows in source.rows.values())}: continue")
        if descent:
            source.emit("gate, candidates = next(releases, (None, None))")
        for number, gate in enumerate(self._gates):
            self._release(number, gate)
        source.emit("if gate is None: break" if descent else "break")
        source.depth = 1
        # Only now is it known which indexes the clauses read.
        for (relation, columns), index in source.growing.items():
            key = key_of([f"row[{column}]" for column in columns])
            source.lines[indexing[relation]] += f"; {index}.setdefault({key}, []).append(row)"

    def _drain(self, relation: str) -> int:
        """Returns the number of the line that takes a row from the relation's queue."""
        source, rows = self._source, self._source.rows[relation]
        source.open(f"while new_{rows}")
        line = len(source.lines)
        source.emit(f"row = new_{rows}.pop()")
        source.emit(f"if len({rows}) > most: model.spend(0, {rows})")
        for clause in self._stratum.clauses:
            for atom in clause.atoms:
                if atom.relation == relation and not atom.negated:
                    self._derive(clause, atom)
        source.depth -= 1
        return line

    def _derive(self, clause: Clause, trigger: Atom | None) -> None:
        rows = self._source.rows[clause.head.relation]
        action = f"if (new := {{}}) not in {rows}: {rows}[new] = None; new_{rows}.append(new)"
        for number, gate in enumerate(self._gates):
            if gate.clause is clause:
                clause, action = gate.candidates, f"waiting.hold({number}, {{}})"
        loops = Loops(self._source, clause.collected, rows)
        if trigger:
            loops.match(trigger, "row")
        loops.join(evaluation_order(clause, self._stratum, trigger))
        loops.finish(action)

    def _release(self, number: int, gate: Gate) -> None:
        source, rows = self._source, self._source.rows[gate.clause.head.relation]
        source.open(f"if gate == {number}")
        source.emit("found = {}")
        loops = Loops(source, gate.clause.collected, "found")
        loops.scan(gate.candidates.head, "candidates")
        loops.join(gate.negations)
        loops.finish("found[{}] = None")
        source.open(f"for new in {_folded(gate.clause, source)}")
        source.emit(f"if new not in {rows}: {rows}[new] = None; new_{rows}.append(new)")
        source.depth -= 2
