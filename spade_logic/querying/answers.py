"""Evaluates one query on any number of pipelines, and gathers the rows into one answer."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from spade_logic.checking.batches import Deferred, in_batches
from spade_logic.checking.loading import load_pipeline, sibling_lockfile
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines.matching import known_columns
from spade_logic.datalog.engines.model import DEFAULT_LIMITS, Model
from spade_logic.datalog.language.dependencies import plan
from spade_logic.datalog.language.syntax import Atom, Clause, Var, variables
from spade_logic.datalog.language.values import Row, Rows, in_order
from spade_logic.documents.masking import Mask
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import Document
from spade_logic.querying import notes
from spade_logic.querying.goals import ANSWER, Question
from spade_logic.support.errors import LimitError, UsageError

_FILE_BY_FILE = "Note: the aggregate is worked out for each file; --corpus takes all files together"
# Past either size, pyDatalog is slow enough to notice, so the compiled engine takes the query.
_MOST_BLOCKS = 50
_MOST_JOINED_ROWS = 2_500


def load_for_questions(
    project: Project, document: Document, all_types: bool = True
) -> PipelineSubject:
    """Load a pipeline even if no manifests are known. Then only questions that need one fail."""
    if project.has_blocks:
        return load_pipeline(project, document, all_types=all_types)
    types = project.deferred_types()
    return PipelineSubject(
        project, Pipeline(document), sibling_lockfile(document.source.path), types
    )


class FileRows(NamedTuple):
    """What one pipeline adds to an answer. It is small, since it may come from a worker."""

    path: str
    tables: dict[str, list[Row]]
    names: set[notes.Name]
    mask: Mask
    """In a corpus, the tables still hold credentials. They are masked after the rows are joined."""


class Answer(NamedTuple):
    columns: list[str]
    rows: list[Row]
    notes: list[str]
    files: list[str]


class Inquiry:
    """One query. Call `start` for each pipeline, and pass the results to `conclude`.

    `earlier` are the clauses that a REPL has kept, and `path` names the text in errors.
    """

    def __init__(
        self,
        text: str,
        engine: str,
        corpus: bool,
        earlier: Sequence[Clause] = (),
        path: str = "<query>",
    ) -> None:
        self._engine, self._corpus = engine, corpus
        self.question = cache(lambda project: Question(text, project.book, earlier, path, corpus))
        """The query, as parsed against a project's rules."""

    def start(self, subject: PipelineSubject, several: bool) -> Deferred[FileRows]:
        """The pipeline's rows, as work that can wait for a batch of other pipelines."""
        question = self.question(subject.project)
        question.require_goal()
        return Deferred(subject, question.reads, lambda: self._rows(question, subject, several))

    def _rows(self, question: Question, subject: PipelineSubject, several: bool) -> FileRows:
        engine, corpus = self._engine, self._corpus
        if engine == "auto":
            engine = "compiled" if several or corpus else engine_for(question, subject)
        # In a corpus, a file only supplies its rows. The query runs once, in `conclude`.
        model = Model({} if corpus else question.solvers(engine), parent=subject.model)
        wanted = question.reads if corpus else [ANSWER]
        try:
            tables = {name: list(model.rows(name)) for name in wanted}
        except LimitError as error:
            if engine == "pydatalog" and self._engine == "auto":
                raise LimitError(f"{error.reason}; --engine compiled goes further") from None
            raise
        mask = subject.source.mask if any(tables.values()) else Mask("")
        if not corpus:
            tables, mask = {ANSWER: [*map(mask.row, tables[ANSWER])]}, Mask("")
        return FileRows(
            subject.path, tables, notes.names_in(subject, question), Mask.of_all([mask])
        )

    def conclude(self, parts: Iterable[FileRows], workspace: Workspace, several: bool) -> Answer:
        """With `several`, each row names its file. With no parts, the goal is about block types."""
        tables: dict[str, list[Row]] = {}
        seen: set[notes.Name] = set()
        files, masks, corpus = [], [], self._corpus
        for path, own, names, mask in parts:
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
        if not files:
            question.require_goal()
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
        """Runs the query once, over these tables and the block types of every project."""

        def read(relation: str) -> Rows:
            if relation in tables:
                return tables[relation]
            knowing = [project for project in projects if project.has_blocks] or projects
            return {row: None for each in knowing for row in each.deferred_types().rows(relation)}

        engine = "pydatalog" if self._engine == "pydatalog" else "compiled"
        return Model(question.solvers(engine), read).rows(ANSWER)


class Loaded(NamedTuple):
    """Pipelines kept in memory, to be asked any number of questions."""

    workspace: Workspace
    subjects: Sequence[PipelineSubject]
    several: bool

    @property
    def project(self) -> Project:
        return self.workspace.project_of(self.subjects[0].path if self.subjects else "")

    def answer(self, inquiry: Inquiry) -> Answer:
        jobs = (inquiry.start(subject, self.several) for subject in self.subjects)
        return inquiry.conclude(in_batches(jobs), self.workspace, self.several)

    def only(self, purpose: str) -> PipelineSubject:
        if len(self.subjects) != 1:
            raise UsageError(f"{purpose} is for one pipeline, and {len(self.subjects)} are loaded")
        return self.subjects[0]


def engine_for(question: Question, subject: PipelineSubject) -> str:
    """pyDatalog for an ordinary pipeline, unless the query multiplies large relations."""
    if len(subject.pipeline.blocks) > _MOST_BLOCKS:
        return "compiled"
    sizes: dict[str, float] = {}
    for clause in question.clauses:
        rows = _joined_rows(clause, subject, sizes)
        if rows > _MOST_JOINED_ROWS:
            return "compiled"
        sizes[clause.head.relation] = sizes.get(clause.head.relation, 0) + rows
    return "pydatalog"


def _joined_rows(clause: Clause, subject: PipelineSubject, sizes: dict[str, float]) -> float:
    """Estimates a clause's rows. Each join multiplies them by its average rows for one key."""
    rows, bound = 1.0, set[Var]()
    for atom in plan(clause.body):
        if isinstance(atom, Atom) and not atom.negated and rows:
            key = known_columns(atom, dict.fromkeys(bound, ""))
            if atom.relation in subject.project.book.relations:
                table = subject.model.rows(atom.relation)
                rows *= len(table) / max(1, len({tuple(row[at] for at in key) for row in table}))
            elif not key:
                rows *= sizes.get(atom.relation, _MOST_BLOCKS)
        bound.update(variables(atom))
    return rows
