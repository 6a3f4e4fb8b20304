"""Gives ids and references new names: the plan for `rename`, and the steps that others share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spade_logic.codes.sharing import Links
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.lockfile_text import rebinding
from spade_logic.documents.mentions import Mentions
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.short_codes import recogniser, respell
from spade_logic.fixing.meaning import changed_values
from spade_logic.support.errors import InputError, Place
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import quote, shorten


class Plan(NamedTuple):
    """What a command will do to a pipeline and its lockfiles, before anything is written."""

    pipeline: Rewrite
    lockfiles: Sequence[Rewrite]
    """The pipeline's own first, then any beside the symbolic links that lead to the same file."""
    notes: list[str]
    gains_uuids: bool = True
    """Whether the lockfiles gain UUIDs, and so must be written first."""


def renamed(pipeline: Pipeline, lockfile: Lockfile, old: str, new: str) -> Plan:
    """The plan for a rename. If the pipeline has the new name already, only the binding moves."""
    links = Links()
    lockfiles = [lockfile, *links.other_lockfiles(pipeline)]
    _refuse_bad_names(pipeline, lockfiles, old, new)
    for each in lockfiles:
        refuse_bad_bindings(each, [old])
    names = {} if old == new else {old: new}
    notes = [f"Renamed {old} to {new}"] if names else []
    if names and new in lockfile.bindings:
        uuid = lockfile.bindings[new]
        if old in lockfile.bindings:
            notes.append(f"{new} keeps the UUID of {old}, in place of {uuid}")
        else:
            notes.append(f"{old} had no UUID; {new} takes the one that it had before, {uuid}")
    moved = moved_bindings(pipeline, lockfile, names, links)
    # The pipeline is written first: if the lockfile then fails, the same command finishes the job.
    return Plan(respelled(pipeline, names), moved, notes, gains_uuids=False)


def moved_bindings(
    pipeline: Pipeline, lockfile: Lockfile, names: Mapping[str, str], links: Links
) -> list[Rewrite]:
    """Rename codes in each of the pipeline's lockfiles, unless another pipeline uses them there."""
    lockfiles = [lockfile, *links.other_lockfiles(pipeline)] if names else []
    for each in lockfiles:
        elsewhere = links.codes_of_others(pipeline, each.source.path)
        for code in filter(elsewhere.__contains__, (*names, *names.values())):
            reason = f"{elsewhere[code]} shares the lockfile and uses {code}; give it its own"
            raise InputError(reason, Place(pipeline.source.path))
    return [rebinding(each, names) for each in lockfiles]


def _refuse_bad_names(pipeline: Pipeline, lockfiles: list[Lockfile], old: str, new: str) -> None:
    codes, source = pipeline.codes, pipeline.source
    if old not in codes and not (new in codes and any(old in each.bindings for each in lockfiles)):
        advice = did_you_mean(old, codes)
        if old[1:] in pipeline.uuids:
            advice = "; convert --to codes gives a UUID a code"
        raise InputError(f"the pipeline has no code {shorten(old)}{advice}", Place(source.path))
    if not recogniser()(new):
        [(_, spelling)] = respell(["@" + new.removeprefix("@")], codes)
        raise InputError(f"{quote(shorten(new))} is not a short code; try {shorten(spelling)}")
    if old != new and old in codes and new in codes:
        path = next(path for name, path in pipeline.mentions() if name == new)
        raise source.error(f"{new} is already used in this pipeline", path)


def respelled(pipeline: Pipeline, names: Mapping[str, str]) -> Rewrite:
    """Give ids and references these new names, and check that no other value changed with them."""
    source = pipeline.source
    rewrite = Rewrite.of(source, Mentions(pipeline).renaming(names) if names else ())
    if not rewrite.changes:
        return rewrite
    after = Pipeline(read_document(rewrite.after))
    expected = [(*each[:2], names.get(each[2], each[2]), *each[3:]) for each in pipeline.references]
    # The top level may change: an anchor there can hold references for blocks to merge.
    changed = next(filter(None, changed_values(pipeline, after, names)), None)
    if changed or after.references != expected:
        reason = "an alias shares an id or a reference with another value; write it out in full"
        raise source.error(reason, ("blocks", changed) if changed else ("blocks",))
    return rewrite


def refuse_malformed_codes(pipeline: Pipeline) -> None:
    accepts = recogniser()
    for name, path in () if all(map(accepts, pipeline.codes)) else pipeline.mentions():
        if name[:1] == "@" and not accepts(name):
            reason = f"{quote(shorten(name))} is not a short code; see spade-logic check"
            raise pipeline.source.error(reason, path)


def refuse_bad_bindings(lockfile: Lockfile, codes: Iterable[str]) -> None:
    for code in codes:
        if code in lockfile.faults:
            reason = f"binding {quote(shorten(code))} is not a valid UUID: {lockfile.faults[code]}"
            raise lockfile.source.error(f"{reason}; mend or delete its line", ("bindings", code))
