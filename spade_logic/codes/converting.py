"""`convert`: writes a pipeline with UUIDs in place of its short codes, or the reverse."""

from spade_logic.codes.renaming import Plan, refuse_bad_bindings, refuse_malformed_codes, respelled
from spade_logic.codes.sharing import Links
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.lockfile_text import with_all_bound, with_bindings
from spade_logic.documents.mentions import Mentions
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.short_codes import recogniser, respell
from spade_logic.documents.uuids import NIL
from spade_logic.support.errors import InputError, Place, UsageError

FORMS = ("uuids", "codes")


def converted(pipeline: Pipeline, lockfile: Lockfile, form: str, will_write: bool) -> Plan:
    if form not in FORMS:
        raise UsageError(f"no form {form}; use {' or '.join(FORMS)}")
    if form == "codes":
        names, after, notes = _to_codes(pipeline, lockfile)
        bindings = {code: pipeline.uuids[written] for written, code in names.items()}
    else:
        after, notes = _with_uuids_for_all(pipeline, lockfile, will_write), []
        names = bindings = {code: after.bindings[code] for code in pipeline.codes}
    rewrite, lockfiles = respelled(pipeline, names), [Rewrite(lockfile.source, after.source)]
    if will_write:
        lockfiles += (_agreeing(e, bindings, pipeline) for e in Links().other_lockfiles(pipeline))
    return Plan(rewrite, lockfiles, notes)


def _agreeing(lockfile: Lockfile, bindings: dict[str, str], pipeline: Pipeline) -> Rewrite:
    """Add the bindings to the lockfile of a link to the pipeline. Refuses if it has other UUIDs."""
    for code, uuid in bindings.items():
        if code in lockfile.written and lockfile.bindings.get(code) != uuid:
            reason = f"{lockfile.source.path} binds {code} to another UUID, which would be lost"
            raise InputError(f"{reason}; it locks this file too", Place(pipeline.source.path))
    added = {code: uuid for code, uuid in bindings.items() if code not in lockfile.written}
    return Rewrite(lockfile.source, with_bindings(lockfile, added, pipeline).source)


def _with_uuids_for_all(pipeline: Pipeline, lockfile: Lockfile, will_write: bool) -> Lockfile:
    """The lockfile with every code bound, so that converting back gives the same codes."""
    refuse_malformed_codes(pipeline)
    refuse_bad_bindings(lockfile, pipeline.codes)
    for name, path in () if will_write else pipeline.mentions():
        if name[:1] == "@" and name not in lockfile.bindings:
            reason = f"{name} has no UUID yet; run spade-logic lock first, so that it keeps one"
            raise pipeline.source.error(reason, path)
    return with_all_bound(lockfile, pipeline)


def _to_codes(pipeline: Pipeline, lockfile: Lockfile) -> tuple[dict[str, str], Lockfile, list[str]]:
    """A code for each written UUID, the lockfile with those codes, and notes on UUIDs that stay."""
    refuse_bad_bindings(lockfile, lockfile.faults)
    types: dict[str, str] = {}
    for _, name, type_name in pipeline.blocks:
        if pipeline.uuids.get(name, NIL) != NIL:
            types.setdefault(pipeline.uuids[name], type_name)
    staying = _unconvertible(pipeline, types)
    # Reuse the lockfile's code for a UUID. Of several, prefer one that the pipeline still uses.
    in_use, accepts = set(pipeline.codes), recogniser()
    known = sorted(filter(accepts, lockfile.bindings), key=in_use.__contains__)
    codes = {lockfile.bindings[code]: code for code in known}
    new = [uuid for uuid in types if uuid not in codes and uuid not in staying]
    stems = ("@" + types[uuid].rpartition(".")[2] for uuid in new)
    spellings = respell(stems, [*pipeline.codes, *lockfile.written])
    added = {code: uuid for uuid, (_, code) in zip(new, spellings, strict=True)}
    codes.update({uuid: code for code, uuid in added.items()})
    names = {
        written: codes[uuid]
        for written, uuid in pipeline.uuids.items()
        if uuid in types and uuid not in staying
    }
    notes = [f"{uuid} stays as it is: {reason}" for uuid, reason in staying.items()]
    return names, with_bindings(lockfile, added, pipeline), notes


def _unconvertible(pipeline: Pipeline, blocks: dict[str, str]) -> dict[str, str]:
    """The blocks' UUIDs for which a code would not work, each with the reason."""
    reasons = {uuid: "a lockfile holds only version 7" for uuid in blocks if uuid[14] != "7"}
    for written in Mentions(pipeline).brought_from_outside():
        if pipeline.uuids.get(written) in blocks:
            reasons[pipeline.uuids[written]] = "Spade cannot load a code that an alias brings in"
    return reasons
