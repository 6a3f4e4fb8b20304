"""Runs the clauses of rules/comparison on two checked versions of a pipeline."""

from collections.abc import Iterator, Mapping
from functools import cache

from spade_logic.checking.findings import Finding
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.comparing.results import (
    BlockDiff,
    Change,
    FileDiff,
    Removed,
    SignatureDiff,
    Status,
)
from spade_logic.comparing.sides import SIDE_FACTS, Side, digest
from spade_logic.datalog.engines.model import Model, Solver
from spade_logic.datalog.language.values import Row, Rows, Value
from spade_logic.rulebook import interface
from spade_logic.rulebook.rule_files import open_program
from spade_logic.support.errors import InputError, LimitError

_ORDER = ("id", "uuid", "type", "pin", "version", "kind", "network", "arg", "secrets", "input")
_DIGESTED = {"call": "call_part", "key": "uuid_part", "meaning": "meaning_part"}


def compare(old: Verdict | None, new: Verdict | None, old_label: str = "") -> FileDiff:
    """None stands for a file that is not there. `old_label` starts an error of the old side."""
    verdicts = {name: each for name, each in (("old", old), ("new", new)) if each}
    path = [*verdicts.values()][-1].path
    failed = FileDiff(path, old.path if old else None, "failed")
    sides = {}
    for name, verdict in reversed(verdicts.items()):
        if verdict.failure or not isinstance(verdict.subject, PipelineSubject):
            return failed._replace(error=f"{old_label * (name == 'old')}{verdict.failure}")
        sides[name] = Side(verdict.subject, verdict.bare_findings)
        engine = verdict.subject.project.options.engine
    model = comparison_model(sides, engine)
    found = _Reading(model, sides)
    try:
        return FileDiff(
            path,
            failed.old_path,
            found.status(),
            tuple(found.blocks()),
            tuple(found.removed()),
            tuple(found.signatures()),
            found.findings("new"),
            found.findings("old"),
            new.valid if new else None,
            old.valid if old else None,
        )
    except (InputError, LimitError) as error:
        return failed._replace(error=str(error) if error.place else f"{path}: {error}")


def comparison_model(sides: Mapping[str, Side], engine: str) -> Model:
    """`sides` has "old" and "new", or just one of them for a file that was added or deleted."""

    def rows_of(side: Side, relation: str) -> Rows:
        if relation == "signature":
            used = dict.fromkeys(name for each in sides.values() for name in each.types.values())
            return list(side.signatures(used))
        own = SIDE_FACTS.relations.get(relation)
        return own(side) if own else side.rows(relation)

    def read(relation: str) -> Rows:
        if relation in _DIGESTED:
            return _digests(model, _DIGESTED[relation])
        return [(name, *row) for name, side in sides.items() for row in rows_of(side, relation)]

    model = Model(_solvers(engine), read)
    return model


@cache
def _solvers(engine: str) -> Mapping[str, Solver]:
    return open_program("comparison", engine)


def _digests(model: Model, relation: str) -> Rows:
    """For each block of each side, the digest of all its rows in the relation."""
    parts: dict[Row, list[Row]] = {row[:2]: [] for row in model.rows("block")}
    for row in model.rows(relation):
        parts.get(row[:2], []).append(row[2:])
    return [(*block, digest(rows)) for block, rows in parts.items()]


class _Reading:
    """Turns the comparison's rows into results, in the order of the files."""

    def __init__(self, model: Model, sides: Mapping[str, Side]) -> None:
        self._model = model
        self._old, self._new = sides.get("old"), sides.get("new")

    def status(self) -> Status:
        if self._old is None or self._new is None:
            return "added" if self._new else "deleted"
        return "changed" if self._model.rows("different") else "unchanged"

    def blocks(self) -> Iterator[BlockDiff]:
        old, new, model = self._old, self._new, self._model
        if new is None:
            return
        was = {block: str(before) for before, block in model.rows("counterpart")}
        run = {block: str(what) for block, what in model.rows("run")}
        cacheable = {block for (block,) in new.rows(interface.CACHEABLE)}
        for block, type_name in new.types.items():
            before = was.get(block)
            changes = tuple(
                Change(
                    what,
                    new.masked(old.masked(name) if old else name),
                    old.shown(before, what, name) if old and before is not None else None,
                    new.shown(block, what, name),
                )
                for what, name in self._parts("changed", block)
            )
            yield BlockDiff(
                block,
                new.masked(type_name),
                run[block],
                before,
                changes,
                self._about("key_changed", block),
                block not in cacheable,
                self._about("renew", block),
                min(self._about("meets_own_file", block), default=None),
            )

    def _about(self, relation: str, block: str) -> tuple[str, ...]:
        return tuple(sorted(str(row[1]) for row in self._model.matching(relation, {0: block})))

    def removed(self) -> Iterator[Removed]:
        gone = {block for (block,) in self._model.rows("removed")}
        if old := self._old:
            yield from (Removed(b, old.masked(name)) for b, name in old.types.items() if b in gone)

    def signatures(self) -> Iterator[SignatureDiff]:
        said = {row[:4]: str(row[4]) for row in self._model.rows("signature")}
        for name in sorted({str(row[0]) for row in self._model.rows("signature_changed")}):
            changes = (
                Change(*part, said.get(("old", name, *part)), said.get(("new", name, *part)))
                for part in self._parts("signature_changed", name)
            )
            yield SignatureDiff(name, tuple(changes))

    def findings(self, side: str) -> tuple[Finding, ...]:
        checked = self._new if side == "new" else self._old
        numbers = {number for _, number in self._model.matching("one_sided_finding", {0: side})}
        listed = enumerate(checked.findings if checked else ())
        return tuple(finding for number, finding in listed if number in numbers)

    def _parts(self, relation: str, owner: Value) -> list[tuple[str, str]]:
        parts = [
            (str(what), str(name)) for _, what, name in self._model.matching(relation, {0: owner})
        ]
        return sorted(parts, key=lambda part: ((*_ORDER, part[0]).index(part[0]), part))
