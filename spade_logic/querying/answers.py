"""Answering a question about one pipeline."""

from contextlib import suppress

from spade_logic.checking.loading import load_pipeline, sibling_lockfile
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.model import Limits, Model
from spade_logic.datalog.language.values import Row, in_order
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import Document
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.support.errors import LimitError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import quote

# About as long as pyDatalog can work before a person would notice.
_INSTANT = Limits(steps=1500)
_SMALL_PIPELINE = 50


def load_for_questions(project: Project, document: Document, all_types: bool) -> PipelineSubject:
    """Without any manifests, only the questions that need them fail."""
    if project.has_blocks:
        return load_pipeline(project, document, all_types=all_types)
    types = project.deferred_types()
    return PipelineSubject(
        project, Pipeline(document), sibling_lockfile(document.source.path), types
    )


def question_model(question: Question, subject: PipelineSubject, engine: str) -> Model:
    """With the engine "auto", pyDatalog takes the goal unless it would keep the user waiting."""
    if engine == "auto" and len(subject.pipeline.blocks) <= _SMALL_PIPELINE:
        model = Model(question.solvers("pydatalog"), parent=subject.model, limits=_INSTANT)
        with suppress(LimitError):
            model.rows(ANSWER)
            return model
    chosen = "pydatalog" if engine == "pydatalog" else "compiled"
    return Model(question.solvers(chosen), parent=subject.model)


def answer(question: Question, subject: PipelineSubject, engine: str) -> list[Row]:
    question.require_goal()
    return in_order(question_model(question, subject, engine).rows(ANSWER))


def unknown_codes(question: Question, subject: PipelineSubject) -> dict[str, str]:
    """A note for each short code of the query that names no block here."""
    blocks = {block[1] for block in subject.pipeline.blocks} if question.short_codes else set()
    return {
        code: f"Note: {quote(code)} names no block{did_you_mean(code, blocks)}"
        for code in sorted(question.short_codes - blocks)
    }
