"""Checking one pipeline or one collection, from its bytes to its verdict."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from spade_logic.checking.batches import Deferred
from spade_logic.checking.findings import UNLOCKED_CODE, Finding
from spade_logic.checking.loading import bind_codes, has_folder, load_pipeline
from spade_logic.checking.project import Project
from spade_logic.checking.subject import CollectionSubject, PipelineSubject
from spade_logic.checking.verdict import Verdict, judge, unreadable
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.reader import Document, read_document
from spade_logic.documents.source import Source
from spade_logic.rulebook.definitions import Locator
from spade_logic.support.errors import InputError, LimitError, UsageError


class Locking(NamedTuple):
    write: bool = False
    """Write new bindings to the lockfile."""
    required: bool = False
    """Fail where a binding is missing."""


READ_ONLY = Locking()


def check_pipeline(
    project: Project,
    given: Source | Document,
    locking: Locking = READ_ONLY,
    lockfile: Lockfile | None = None,
) -> Verdict:
    return start_check(project, given, locking, lockfile).finish()


def start_check(
    project: Project,
    given: Source | Document,
    locking: Locking = READ_ONLY,
    lockfile: Lockfile | None = None,
) -> Deferred[Verdict]:
    """Load the pipeline and bind its codes. The rules can then run in a batch with other files."""
    if not project.pipeline_rules:
        raise UsageError("no selected rule is about pipelines; select spade, for example")
    source = given if isinstance(given, Source) else given.source
    wrote: str | None = None
    notes: list[str] = []
    try:
        document = read_document(given) if isinstance(given, Source) else given
        subject = load_pipeline(project, document, lockfile)
        if subject.unbound and locking.write and not locking.required and has_folder(source.path):
            subject, wrote, notes = bind_codes(subject)
    except (InputError, LimitError) as error:
        return Deferred(None, (), partial(unreadable, source.path, error, source))

    def finish() -> Verdict:
        try:
            verdict = judge(subject)
            if locking.required:
                verdict.notices += [_unlocked(code, subject) for code in subject.unbound]
        except (InputError, LimitError) as error:
            verdict = unreadable(source.path, error, source)
        verdict.wrote, verdict.notes = wrote, notes
        return verdict

    return Deferred(subject, project.verdict_relations, finish)


def check_collection(project: Project, folder: str, unsaved: Iterable[Source] = ()) -> Verdict:
    if not project.collection_rules:
        raise UsageError("no selected rule is about collections; name a pipeline to check")
    return judge(CollectionSubject(project, folder, unsaved))


def _unlocked(code: str, subject: PipelineSubject) -> Finding:
    lockfile = subject.lockfile.source.path
    message = f"{code} has no binding in {lockfile}; check without --locked, and commit that file"
    place = subject.place(Locator("Code"), {"Code": code}, {"Code": "block"})
    return Finding(UNLOCKED_CODE, "error", message, message, place, code)
