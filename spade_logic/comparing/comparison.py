"""Runs the clauses of rules/comparison on two checked versions of a pipeline."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal, NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.comparing.sides import SIDE_FACTS, Side, digest
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import Row, Rows, Value
from spade_logic.rulebook import interface
from spade_logic.rulebook.rule_files import open_program
from spade_logic.support.errors import InputError, LimitError

_ORDER = ("id", "uuid", "type", "pin", "version", "kind", "network", "arg", "secrets", "input")
# These inputs have other names in a check.
_RENAMED = {"block": interface.HAS_TYPE, "arg": interface.CANONICAL_ARG}
_DIGESTED = {"call": "call_part", "key": "uuid_part", "meaning": "meaning_part"}
_open_program = cache(open_program)


Status = Literal["added", "deleted", "changed", "unchanged", "failed"]


class Change(NamedTuple):
    what: str
    """Of a block: id, uuid, type, pin, arg, secrets, input or after. Of a type's signature:
    version, kind, network, input or output."""
    name: str
    """The arg or port, or "" for the rest."""
    old: str | None
    new: str | None
    """As text to show. None for what is absent, an unbound code's UUID, and secrets."""


class BlockDiff(NamedTuple):
    block: str
    type: str
    run: str
    """runs, may run, cached, stale or may be stale."""
    was: str | None
    """Its name on the old side; None if it is added."""
    changes: tuple[Change, ...]
    key_changes: tuple[str, ...]
    """The parts of its cache key that differ: type, version, args, sources or maps."""
    is_map: bool
    renew: tuple[str, ...]
    """The sources that need a new UUID for this stale block to run."""
    blocked_by: str | None
    """The arg, such as overwrite, that makes this block fail if it writes its file again."""

    @property
    def is_stale(self) -> bool:
        return self.run in ("stale", "may be stale")


class Removed(NamedTuple):
    block: str
    type: str


class SignatureDiff(NamedTuple):
    type: str
    changes: tuple[Change, ...]


class FileDiff(NamedTuple):
    path: str
    old_path: str | None
    status: Status
    blocks: tuple[BlockDiff, ...] = ()
    """Every block of the new side, in file order."""
    removed: tuple[Removed, ...] = ()
    signatures: tuple[SignatureDiff, ...] = ()
    new_findings: tuple[Finding, ...] = ()
    gone_findings: tuple[Finding, ...] = ()
    valid: bool | None = None
    """Whether the new side passes a check."""
    was_valid: bool | None = None
    error: str | None = None
    """Why the two could not be compared."""


def compare(old: Verdict | None, new: Verdict | None, old_label: str = "") -> FileDiff:
    """Either version is None if its file is absent. `old_label` prefixes the old side's errors."""
    verdicts = {name: each for name, each in (("old", old), ("new", new)) if each}
    path = [*verdicts.values()][-1].path
    failed = FileDiff(path, old.path if old else None, "failed")
    sides = {}
    for name, verdict in reversed(verdicts.items()):
        if verdict.failure or not isinstance(verdict.subject, PipelineSubject):
            return failed._replace(error=f"{old_label * (name == 'old')}{verdict.failure}")
        sides[name] = Side(verdict.subject, verdict.bare_findings)
        engine = verdict.subject.project.options.engine
    found = _Results(comparison_model(sides, engine), sides)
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
        return own(side) if own else side.rows(_RENAMED.get(relation, relation))

    def read(relation: str) -> Rows:
        if relation in _DIGESTED:
            return _digests(model, _DIGESTED[relation])
        return [(name, *row) for name, side in sides.items() for row in rows_of(side, relation)]

    model = Model(_open_program("comparison", engine), read)
    return model


def _digests(model: Model, relation: str) -> Rows:
    """For each block of each side, the digest of all its rows in the relation."""
    parts: dict[Row, list[Row]] = {row[:2]: [] for row in model.rows("block")}
    for row in model.rows(relation):
        parts.get(row[:2], []).append(row[2:])
    return [(*block, digest(rows)) for block, rows in parts.items()]


class _Results:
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
                    old.shown.get((before, what, name)) if old and before is not None else None,
                    new.shown.get((block, what, name)),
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
