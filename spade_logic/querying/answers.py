"""Putting one query to any number of pipelines."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spade_logic.checking.batches import Deferred, in_batches
from spade_logic.checking.loading import load_pipeline, sibling_lockfile
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.subject import PipelineSubject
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
# About as much as pyDatalog can take on before a person would notice the wait.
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


class Share(NamedTuple):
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


class Manner(NamedTuple):
    """How a query is evaluated."""

    engine: str = "auto"
    several: bool = False
    """Whether rows say which file they come from."""
    corpus: bool = False


class Inquiry:
    """One query. Call `share` for each pipeline, then `conclude`; `earlier` is for a REPL."""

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

    def start(self, subject: PipelineSubject) -> Deferred[Share]:
        """The pipeline's share, as work that can wait for a batch of other pipelines."""
        return Deferred(subject, self.question(subject.project).reads, lambda: self.share(subject))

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


class Loaded(NamedTuple):
    """Pipelines kept in memory, to be asked any number of questions."""

    workspace: Workspace
    subjects: Sequence[PipelineSubject]
    several: bool

    @property
    def project(self) -> Project:
        return self.workspace.project_of(self.subjects[0].path if self.subjects else "")

    def answer(self, inquiry: Inquiry) -> Answer:
        shares: Iterable[Share] = in_batches(map(inquiry.start, self.subjects))
        return inquiry.conclude(shares, self.workspace)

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
    """An estimate: each join multiplies the rows by the average number that share its key."""
    rows, bound = 1.0, set[Var]()
    for atom in plan(clause.body):
        if isinstance(atom, Atom) and not atom.negated and rows:
            known = (not isinstance(term, Var) or term in bound for term in atom.terms)
            key = [at for at, is_known in enumerate(known) if is_known]
            if atom.relation in subject.project.book.relations:
                table = subject.model.rows(atom.relation)
                rows *= len(table) / max(1, len({tuple(row[at] for at in key) for row in table}))
            elif not key:
                rows *= sizes.get(atom.relation, _MOST_BLOCKS)
        bound.update(variables(atom))
    return rows
