"""What a command will do to a pipeline and its lockfile, worked out before either is written."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spade_logic.documents.edits import Rewrite
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.mentions import Mentions
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.short_codes import recogniser
from spade_logic.fixing.meaning import changed_values
from spade_logic.support.text import quote, shorten


class Plan(NamedTuple):
    pipeline: Rewrite
    lockfiles: Sequence[Rewrite]
    """Its own first, then any beside the symbolic links that lead to the same file."""
    notes: list[str]
    gains_uuids: bool = True
    """Whether the lockfiles gain UUIDs, and so must be written first."""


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
