"""Giving a short code a new name, under which it keeps its UUID."""

from spade_logic.codes.plans import Plan, codes_of_namesakes, refuse_bad_bindings, respelled
from spade_logic.documents.edits import Rewrite, Splice
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.lockfile_text import rebinding_edits, rebound
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.short_codes import recogniser, respell
from spade_logic.support.errors import InputError, Place
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import quote, shorten


def renamed(pipeline: Pipeline, lockfile: Lockfile, old: str, new: str) -> Plan:
    """If the pipeline has the new name already, only the binding moves."""
    _refuse_if_unsure(pipeline, lockfile, old, new)
    names = {} if old == new else {old: new}
    notes = [f"Renamed {old} to {new}"] if names else []
    if names and new in lockfile.bindings:
        uuid = lockfile.bindings[new]
        if old in lockfile.bindings:
            notes.append(f"{new} keeps the UUID of {old}, in place of {uuid}")
        else:
            notes.append(f"{old} had no UUID; {new} takes the one that it had before, {uuid}")
    moved = Splice(rebinding_edits(lockfile, names))
    relocked = Rewrite(lockfile.source, rebound(lockfile, names).source, (moved,))
    # If only the pipeline gets written, the same command finishes the job.
    return Plan(respelled(pipeline, names), relocked, notes, gains_uuids=False)


def _refuse_if_unsure(pipeline: Pipeline, lockfile: Lockfile, old: str, new: str) -> None:
    codes, source = pipeline.codes, pipeline.source
    if old not in codes and not (new in codes and old in lockfile.bindings):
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
    refuse_bad_bindings(lockfile, [old])
    elsewhere = codes_of_namesakes(pipeline)
    for code in old, new:
        if code in elsewhere:
            reason = f"{elsewhere[code]} shares the lockfile and uses {code}; rename either file"
            raise InputError(reason, Place(source.path))
