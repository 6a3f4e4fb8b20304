"""From the verdicts on two versions of a pipeline to their difference."""

from collections.abc import Iterator, Mapping

from spade_logic.checking.findings import Finding
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.comparing.program import comparison_model
from spade_logic.comparing.results import (
    BlockDiff,
    Change,
    FileDiff,
    Removed,
    SignatureDiff,
    Status,
)
from spade_logic.comparing.sides import Side
from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import Value
from spade_logic.support.errors import InputError, LimitError

_ORDER = ("id", "uuid", "type", "pin", "version", "kind", "network", "arg", "secrets", "input")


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


class _Reading:
    """The rows of the comparison's relations, in the order of the files."""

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
        maps = {block for side, block in model.rows("is_map") if side == "new"}
        for block, type_name in new.types.items():
            before = was.get(block)
            changes = tuple(
                Change(
                    what,
                    name,
                    old.shown(before, what, name) if old and before is not None else None,
                    new.shown(block, what, name),
                )
                for what, name in self._parts("changed", block)
            )
            in_key = sorted(str(what) for _, what in model.matching("key_changed", {0: block}))
            yield BlockDiff(
                block, type_name, run[block], before, changes, (*in_key,), block in maps
            )

    def removed(self) -> Iterator[Removed]:
        gone = {block for (block,) in self._model.rows("removed")}
        blocks = self._old.types.items() if self._old else ()
        return (Removed(*each) for each in blocks if each[0] in gone)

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
