"""Bringing a lockfile up to date with its pipeline."""

import os

from spade_logic.checking.lost_uuids import ways_to_keep
from spade_logic.codes.conflicts import resolved
from spade_logic.codes.plans import (
    Plan,
    codes_of_namesakes,
    refuse_bad_bindings,
    refuse_malformed_codes,
)
from spade_logic.documents import uuids
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.lockfile import Lockfile, lockfile_path
from spade_logic.documents.lockfile_text import with_bindings, without
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.source import Source


def locked(pipeline: Pipeline, prune: bool, run: object) -> Plan:
    """Calls with the same `run` share what they learn of a folder."""
    refuse_malformed_codes(pipeline)
    path = lockfile_path(pipeline.source.path)
    source = Source.read_regular(path) if os.path.exists(path) else Source(path, b"")
    lockfile, notes = resolved(source)
    if prune:
        _refuse_unnamed_blocks(pipeline)
        used = {*pipeline.codes, *codes_of_namesakes(pipeline)}
        unused = {code: None for code in lockfile.written if code not in used}
        notes += [f"Dropped {code}: {lockfile.bindings.get(code, 'no UUID')}" for code in unused]
        lockfile = without(lockfile, unused)
    refuse_bad_bindings(lockfile, lockfile.faults)
    notes += ways_to_keep(pipeline, lockfile, run)
    return Plan(
        Rewrite.of(pipeline.source), Rewrite(source, bound(pipeline, lockfile).source), notes
    )


def _refuse_unnamed_blocks(pipeline: Pipeline) -> None:
    """After a slip in `blocks` or `id`, a code that is still meant would look unused."""
    remedy = "so its bindings may still be needed; see spade-logic check"
    if not pipeline.blocks:
        raise pipeline.source.error(f"the pipeline has no blocks, {remedy}", ())
    for position, name, _ in pipeline.blocks:
        if name == uuids.NIL:
            reason = f"the pipeline has a block with no id, {remedy}"
            raise pipeline.source.error(reason, ("blocks", position))


def bound(pipeline: Pipeline, lockfile: Lockfile) -> Lockfile:
    """With a new UUID for each code that has none."""
    unbound = [code for code in pipeline.codes if code not in lockfile.bindings]
    added = dict(zip(unbound, uuids.minted(), strict=False))
    return with_bindings(lockfile, added, pipeline.name, pipeline.version)
