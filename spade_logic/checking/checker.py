"""Checking one pipeline or one collection, from its bytes to its verdict."""

from collections.abc import Iterable
from typing import NamedTuple

from spade_logic.checking.findings import UNLOCKED_CODE, Finding
from spade_logic.checking.loading import bind_codes, has_folder, load_collection, load_pipeline
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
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
    if not project.checks_pipelines:
        raise UsageError("no selected rule is about pipelines; select spade, for example")
    source = given if isinstance(given, Source) else given.source
    verdict = Verdict(source.path, source)
    try:
        document = read_document(given) if isinstance(given, Source) else given
        subject = load_pipeline(project, document, lockfile)
        if subject.unbound and locking.required:
            verdict.notices += [_unlocked(code, subject) for code in subject.unbound]
        elif subject.unbound and locking.write and has_folder(source.path):
            subject = _bound(subject, verdict)
        verdict.evaluate(subject)
    except (InputError, LimitError) as error:
        verdict.failure = error
    return verdict


def _bound(unbound: PipelineSubject, verdict: Verdict) -> PipelineSubject:
    subject, wrote = bind_codes(unbound)
    verdict.wrote = subject.lockfile.source.path if wrote else None
    if wrote and not subject.project.only_spade:
        from spade_logic.checking.lost_uuids import ways_to_keep

        verdict.notes = ways_to_keep(subject.pipeline, unbound.lockfile, subject.project)
    return subject


def check_collection(project: Project, folder: str, unsaved: Iterable[Source] = ()) -> Verdict:
    if not project.checks_collections:
        raise UsageError("no selected rule is about collections; name a pipeline to check")
    subject = load_collection(project, folder, unsaved)
    return Verdict(subject.path).evaluate(subject)


def unreadable(path: str, error: InputError, source: Source | None = None) -> Verdict:
    verdict = Verdict(path, source)
    verdict.failure = error
    return verdict


def _unlocked(code: str, subject: PipelineSubject) -> Finding:
    lockfile = subject.lockfile.source.path
    message = f"{code} has no binding in {lockfile}; check without --locked, and commit that file"
    place = subject.place(Locator("Code"), {"Code": code}, {"Code": "block"})
    return Finding(UNLOCKED_CODE, "error", message, message, place, code)
