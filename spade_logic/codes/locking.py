"""`lock`: brings a lockfile up to date with its pipeline."""

import shlex
from collections.abc import Sequence

from spade_logic.checking.lost_uuids import ways_to_keep
from spade_logic.codes.conflicts import resolved
from spade_logic.codes.renaming import Plan, refuse_bad_bindings, refuse_malformed_codes, respelled
from spade_logic.codes.sharing import Links
from spade_logic.documents import uuids
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.lockfile import Lockfile, lockfile_path
from spade_logic.documents.lockfile_text import with_all_bound, with_uuids
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, Place
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import shorten


def locked(pipeline: Pipeline, links: Links, prune: bool, renew: Sequence[str]) -> Plan:
    """Resolve a conflict, prune, renew and bind, in that order. `links` may serve many calls."""
    refuse_malformed_codes(pipeline)
    source = Source.read_or_empty(lockfile_path(pipeline.source.path))
    lockfile, notes = resolved(source, lambda: _used_codes(pipeline, links))
    if prune:
        _refuse_unnamed_blocks(pipeline)
        used = _used_codes(pipeline, links)
        unused = {code: None for code in lockfile.written if code not in used}
        notes += [f"Dropped {code}: {lockfile.bindings.get(code, 'no UUID')}" for code in unused]
        lockfile = with_uuids(lockfile, unused)
    renewed = {_block(pipeline, name): next(uuids.minted()) for name in renew}
    for name, uuid in renewed.items():
        old = lockfile.bindings.get(name) if name[:1] == "@" else name
        notes += [f"Renewed {name}: {uuid}" + f", in place of {old}" * (old != name)] if old else []
    lockfile = with_uuids(lockfile, {c: renewed[c] for c in renewed if c in lockfile.written})
    refuse_bad_bindings(lockfile, lockfile.faults)
    _refuse_shared_uuids(pipeline, lockfile)
    notes += ways_to_keep(pipeline, lockfile, links)
    ids = {written: renewed[uuid] for written, uuid in pipeline.uuids.items() if uuid in renewed}
    after = with_all_bound(lockfile, pipeline)
    return Plan(respelled(pipeline, ids), [Rewrite(source, after.source)], notes)


def _used_codes(pipeline: Pipeline, links: Links) -> set[str]:
    return {*pipeline.codes, *links.codes_of_others(pipeline, lockfile_path(pipeline.source.path))}


def _block(pipeline: Pipeline, name: str) -> str:
    """The code or the UUID that a name on the command line stands for."""
    if pipeline.uuids.get(name, uuids.NIL) != uuids.NIL:
        return pipeline.uuids[name]
    code = "@" + name.removeprefix("@")
    if code not in pipeline.codes:
        reason = f"the pipeline has no code {shorten(code)}{did_you_mean(code, pipeline.codes)}"
        raise InputError(reason, Place(pipeline.source.path))
    return code


def _refuse_shared_uuids(pipeline: Pipeline, lockfile: Lockfile) -> None:
    """Refuse two used codes with one UUID. Only the user knows which should keep it."""
    owners: dict[str, str] = {}
    for code in filter(lockfile.bindings.__contains__, pipeline.codes):
        first = owners.setdefault(lockfile.bindings[code], code)
        if first != code:
            command = shlex.join(["spade-logic", "lock", pipeline.source.path, "--renew", code])
            reason = f"{first} and {code} are bound to one UUID; give either a new one: {command}"
            raise InputError(reason, Place(lockfile.source.path))


def _refuse_unnamed_blocks(pipeline: Pipeline) -> None:
    """Refuse to prune if `blocks` or an `id` is missing: a typo there makes codes look unused."""
    remedy = "so its bindings may still be needed; see spade-logic check"
    if not pipeline.blocks:
        raise pipeline.source.error(f"the pipeline has no blocks, {remedy}", ())
    for position, name, _ in pipeline.blocks:
        if name == uuids.NIL:
            reason = f"the pipeline has a block with no id, {remedy}"
            raise pipeline.source.error(reason, ("blocks", position))
