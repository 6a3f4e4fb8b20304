"""Exports pipelines' facts as tables, or for clingo or pyDatalog, and describes their schema."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, lru_cache
from typing import Any, NamedTuple

from spade_logic.checking.batches import Deferred
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.engines import clingo
from spade_logic.datalog.language.syntax import Atom, Clause, Test, show_expression
from spade_logic.datalog.language.values import Row, Rows, Value, in_order
from spade_logic.datalog.passes.strata import Stratum, stratify
from spade_logic.documents.reader import Document
from spade_logic.querying.answers import load_for_questions
from spade_logic.querying.goals import is_public
from spade_logic.reports.tables import csv_text, records
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.definitions import Relation, column_names
from spade_logic.support.errors import InputError, Place, UsageError
from spade_logic.support.files import exclusively, replacing, write_whole
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import printable, to_json

# A closure can hold a row for every pair of blocks.
MOST_BLOCKS_FOR_CLOSURES = 500
_APPLICATION_ID = b"SPLG"
HEADINGS = {
    "public": "Public relations",
    "finding": "Findings",
    "input": "Input facts",
    "open": "Open tables",
    "relation": "Internal relations",
    "bookkeeping": "Bookkeeping",
}


class Table(NamedTuple):
    columns: list[str]
    rows: dict[Row, None]


class Export:
    """The tables of any number of pipelines. Those about block types have no file column."""

    def __init__(self, wanted: Sequence[str], with_file: bool) -> None:
        self._wanted = wanted
        self._with_file = with_file
        self._names = cache(self._names_in)
        self._types_done: dict[int, object] = {}
        self.tables: dict[str, Table] = {}
        self.left_out: set[str] = set()

    def load(self, project: Project, document: Document) -> Deferred[PipelineSubject]:
        """Load a pipeline, and have its relations solved in a batch before it is added."""
        subject = load_for_questions(project, document)
        return Deferred(subject, self._names(project.book), lambda: subject)

    def add(self, subject: PipelineSubject) -> None:
        book = subject.project.book
        if len(subject.pipeline.blocks) > MOST_BLOCKS_FOR_CLOSURES and not self._wanted:
            self.left_out.update(book.closures)
        fresh_types = id(subject.model.parent) not in self._types_done
        self._types_done[id(subject.model.parent)] = subject.model.parent
        for name in self._names(book):
            static = name in book.static
            if name in self.left_out:
                self.tables.pop(name, None)
            elif fresh_types or not static:
                file = (printable(subject.path),) if self._with_file and not static else ()
                own = list(book.relations[name].columns)
                # SQLite would take a column called File for the same one.
                columns = ["pipeline_file" if "File" in own else "file"] * len(file) + own
                table = self.tables.setdefault(name, Table(columns, {}))
                rows = in_order(masked_rows(subject, name))
                table.rows.update({file + row: None for row in rows})

    def _names_in(self, book: Rulebook) -> Sequence[str]:
        for name in self._wanted:
            if name not in book.relations:
                raise UsageError(f"unknown relation {name}{did_you_mean(name, book.relations)}")
        shown = ("public", "input", "finding")
        return self._wanted or [name for name, each in book.relations.items() if each.role in shown]

    def datalog(self) -> Iterator[str]:
        for name, table in self.tables.items():
            if table.rows:
                yield f"# {name}({', '.join(table.columns)})\n"
            for row in table.rows:
                yield f"+ {name}({', '.join(map(show_expression, row))})\n"

    def json(self) -> str:
        relations = {name: records(*table) for name, table in self.tables.items()}
        return to_json({"version": 1, "relations": relations}) + "\n"

    def write_csv(self, folder: str) -> None:
        os.makedirs(folder, exist_ok=True)
        for name, table in self.tables.items():
            path = os.path.join(folder, f"{name}.csv")
            with exclusively(path):
                write_whole(path, csv_text(*_with_a_column(table)).encode())

    def write_sqlite(self, path: str) -> None:
        import sqlite3

        if os.path.isfile(path) and os.path.getsize(path):
            with open(path, "rb") as existing:
                if existing.read(72)[68:] != _APPLICATION_ID:
                    raise UsageError(f"{path} exists and is not an export of facts; name another")
        try:
            with exclusively(path), replacing(path) as draft, closing(sqlite3.connect(draft)) as db:
                db.execute("PRAGMA journal_mode = OFF")
                db.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}")
                for name, table in self.tables.items():
                    # The grammar limits the names of relations and columns to letters and digits.
                    columns, rows = _with_a_column(table)
                    listed = ", ".join(f'"{column}"' for column in columns)
                    db.execute(f'CREATE TABLE "{name}" ({listed})')
                    insert = f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(columns))})'
                    db.executemany(insert, ([_storable(cell) for cell in row] for row in rows))
                db.commit()
        except sqlite3.Error as error:
            raise InputError(f"cannot write the database: {error}", Place(path)) from None


def masked_rows(subject: PipelineSubject, relation: str) -> Rows:
    rows, mask = subject.model.rows(relation), subject.source.mask
    is_about_file = relation not in subject.project.book.static
    return dict.fromkeys(map(mask.row, rows)) if mask and is_about_file else rows


def _with_a_column(table: Table) -> Table:
    return table if table.columns else Table(["holds"], {(1,): None} if table.rows else {})


def _storable(cell: Value) -> Value:
    return float(cell) if isinstance(cell, int) and abs(cell) >= 2**63 else cell


@lru_cache(maxsize=1)
def beyond_clingo(book: Rulebook) -> set[Test]:
    """The tests that clingo cannot evaluate: those on text, and on a pipeline's own numbers."""
    fractional = [  # Any number that an author writes may be a fraction.
        (name, at)
        for name, relation in book.relations.items()
        if relation.role == "input" and not relation.from_manifests
        for at, kind in enumerate(relation.columns.values())
        if kind in ("number", "value")
    ]
    return clingo.tabulated_tests([*book.clauses, *book.generated], fractional)


def clingo_facts(subject: PipelineSubject) -> tuple[list[str], bool]:
    """The input facts for `rules --export clingo`, and whether clingo can hold them exactly."""
    book, model = subject.project.book, subject.model
    inputs = [name for name, relation in book.relations.items() if relation.role == "input"]
    rows = [(name, row) for name in inputs for row in in_order(masked_rows(subject, name))]
    lines = [clingo.fact(name, row) for name, row in rows]
    if subject.source.mask:  # The tests must be tabulated on the values that are exported.
        model = subject.project.model(lambda name: masked_rows(subject, name), model.parent)
    lines += dict.fromkeys(clingo.tabulated_facts(book.clauses, beyond_clingo(book), model))
    return lines, all(clingo.is_exact(cell) for _, row in rows for cell in row)


def pydatalog_logic(subject: PipelineSubject) -> Any:
    """A pipeline as a pyDatalog Logic. Plain joins and closures are loaded as clauses.

    pyDatalog gets some negations, comparisons and aggregates wrong, so the rest come as rows.
    """
    from spade_logic.datalog.engines.pydatalog import logic_of

    book = subject.project.book
    strata = stratify([*book.clauses, *book.generated])
    clauses = [c for each in strata if _is_plain(each, book.closures) for c in each.clauses]
    derived = {clause.head.relation for clause in clauses}
    facts = (
        Clause(Atom(name, row, relation.place), (), relation.place)
        for name, relation in book.relations.items()
        for row in (() if name in derived else masked_rows(subject, name))
    )
    return logic_of(column_names(book.relations), [*facts, *clauses])


def _is_plain(stratum: Stratum, closures: dict[str, str]) -> bool:
    if any("#" in name for name in (*stratum.relations, *stratum.reads)):
        return False
    return (not stratum.recursive or stratum.relations[0] in closures) and all(
        not clause.aggregate and all(isinstance(c, Atom) and not c.negated for c in clause.body)
        for clause in stratum.clauses
    )


def by_role(relations: Iterable[Relation]) -> dict[str, list[Relation]]:
    """The relations under their headings, with the most useful heading first."""
    sections: dict[str, list[Relation]] = {heading: [] for heading in HEADINGS.values()}
    for relation in sorted(relations, key=lambda each: each.name):
        sections[HEADINGS["public" if is_public(relation) else relation.role]].append(relation)
    return sections


def describe(relation: Relation) -> str:
    return relation.signature + (f"\n    {relation.meaning}" if relation.meaning else "")


def schema_text(relations: Iterable[Relation], sections: int = len(HEADINGS)) -> str:
    return "\n\n".join(
        "\n".join([f"# {heading}", *map(describe, members)])
        for heading, members in list(by_role(relations).items())[:sections]
    )
