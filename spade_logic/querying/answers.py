"""Putting one query to any number of pipelines."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spade_logic.checking.loading import load_pipeline, sibling_lockfile
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.model import DEFAULT_LIMITS, Model
from spade_logic.datalog.language.syntax import Clause
from spade_logic.datalog.language.values import Row, Rows, in_order
from spade_logic.documents.masking import Mask
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import Document
from spade_logic.querying import notes
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.querying.sizing import engine_for
from spade_logic.support.errors import LimitError

_FILE_BY_FILE = "Note: the aggregate is worked out for each file; --corpus takes all files together"


def load_for_questions(project: Project, document: Document, all_types: bool) -> PipelineSubject:
    """Without any manifests, only the questions that need them fail."""
    if project.has_blocks:
        return load_pipeline(project, document, all_types=all_types)
    types = project.deferred_types()
    return PipelineSubject(
        project, Pipeline(document), sibling_lockfile(document.source.path), types
    )


class Share(NamedTuple):
    """What one pipeline adds to an answer. It is small, since it may come from a worker."""

    path: str
    tables: dict[str, list[Row]]
    names: set[notes.Name]
    mask: Mask
    """For the credentials that the tables still hold, as rows must be joined before it is used."""


class Answer(NamedTuple):
    columns: list[str]
    rows: list[Row]
    notes: list[str]
    files: list[str]


class Manner(NamedTuple):
    engine: str = "auto"
    several: bool = False
    """Whether rows say which file they come from."""
    corpus: bool = False


class Inquiry:
    """Take each pipeline's `share`, then `conclude`. `earlier` are a REPL's clauses."""

    def __init__(
        self, text: str, manner: Manner, earlier: Sequence[Clause] = (), path: str = "<query>"
    ) -> None:
        self._text, self._manner, self._earlier, self._path = text, manner, earlier, path
        self._questions: dict[Project, Question] = {}
        self._sorts: set[str] = set()

    def question(self, project: Project) -> Question:
        if project not in self._questions:
            corpus = self._manner.corpus
            question = Question(self._text, project.book, self._earlier, self._path, corpus)
            self._questions[project] = question
            self._sorts.update(notes.sorts_named(question))
        return self._questions[project]

    def share(self, subject: PipelineSubject) -> Share:
        question, (engine, several, corpus) = self.question(subject.project), self._manner
        question.require_goal()
        if engine == "auto":
            engine = "compiled" if several or corpus else engine_for(question, subject)
        # In a corpus, a file only supplies its rows. The query runs once, in `conclude`.
        model = Model({} if corpus else question.solvers(engine), parent=subject.model)
        wanted = question.reads if corpus else [ANSWER]
        try:
            tables = {name: list(model.rows(name)) for name in wanted}
        except LimitError as error:
            if engine == "pydatalog" and self._manner.engine == "auto":
                raise LimitError(f"{error.reason}; --engine compiled goes further") from None
            raise
        mask = subject.source.mask if any(tables.values()) else Mask("")
        if not corpus:
            tables, mask = {ANSWER: [*map(mask.row, tables[ANSWER])]}, Mask("")
        return Share(
            subject.path, tables, notes.names_in(subject, self._sorts), Mask.of_all([mask])
        )

    def conclude(self, shares: Iterable[Share], workspace: Workspace) -> Answer:
        """With no shares at all, the goal must be about block types alone."""
        tables: dict[str, list[Row]] = {}
        seen: set[notes.Name] = set()
        files, (_, several, corpus) = [], self._manner
        masks = []
        for path, own, names, mask in shares:
            files.append(path)
            masks.append(mask)
            seen |= names
            for name, rows in own.items():
                table = tables.setdefault(name, [])
                table += [(path, *row) for row in rows] if several or corpus else rows
                if len(table) > DEFAULT_LIMITS.rows:
                    limit = f"{DEFAULT_LIMITS.rows:,} rows in one answer"
                    raise LimitError(f"stopped at the limit of {limit}")
        projects = list(dict.fromkeys(map(workspace.project_of, files or [""])))
        question = self.question(projects[0])
        question.require_goal()
        if not files:
            question.require_no_pipeline()
        whole = corpus or not files
        found = self._joined(question, tables, projects) if whole else tables[ANSWER]
        rows = in_order(map(Mask.of_all(masks).row, found))
        remarks = notes.notes_on(question, seen, projects, empty=not rows)
        if len(files) > 1 and not corpus and any(clause.aggregate for clause in question.clauses):
            remarks.append(_FILE_BY_FILE)
        return Answer(["file"] * (several and not whole) + question.columns, rows, remarks, files)

    def _joined(
        self, question: Question, tables: Mapping[str, Rows], projects: Sequence[Project]
    ) -> Rows:
        def read(relation: str) -> Rows:
            if relation in tables:
                return tables[relation]
            knowing = [project for project in projects if project.has_blocks] or projects
            return {row: None for each in knowing for row in each.deferred_types().rows(relation)}

        engine = "pydatalog" if self._manner.engine == "pydatalog" else "compiled"
        return Model(question.solvers(engine), read).rows(ANSWER)
