"""What a command will do to a pipeline and its lockfile, worked out before either is written."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from spade_logic.checking.recognition import is_pipeline, pipelines_of
from spade_logic.documents.edits import Rewrite
from spade_logic.documents.lockfile import Lockfile, lockfile_path
from spade_logic.documents.mentions import Mentions
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.short_codes import recogniser
from spade_logic.documents.source import Source
from spade_logic.fixing.meaning import changed_values
from spade_logic.fixing.saving import save
from spade_logic.support.text import quote, shorten


class Plan(NamedTuple):
    pipeline: Rewrite
    lockfile: Rewrite
    notes: list[str]
    gains_uuids: bool = True
    """Whether the lockfile gains UUIDs, and so must be written first."""

    def carry_out(self) -> list[str]:
        """Returns the paths written."""
        first, second = self.lockfile, self.pipeline
        return save(first, second) if self.gains_uuids else save(second, first)


def respelled(pipeline: Pipeline, names: Mapping[str, str]) -> Rewrite:
    """Respell these ids and references, and read the result to see that no more changed."""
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


def codes_of_namesakes(pipeline: Pipeline) -> dict[str, str]:
    """a.yaml and a.yml share a.lock.yaml. Each code that the others use, with its file."""
    path = pipeline.source.path
    used: dict[str, str] = {}
    for other in pipelines_of(lockfile_path(path)):
        if not (os.path.exists(path) and os.path.samefile(other, path)):
            document = read_document(Source.read_regular(other))
            if is_pipeline(document.root):
                used.update(dict.fromkeys(Pipeline(document).codes, other))
    return used
