"""Answers each entry of the REPL: a goal, a clause to keep, or a command."""

import re
from collections.abc import Callable

from spade_logic.cli.output import note
from spade_logic.datalog.language.resolution import BUILT_INS
from spade_logic.datalog.language.syntax import Clause
from spade_logic.querying.answers import Inquiry, Loaded
from spade_logic.querying.explanation import NO_CORPUS_PROOFS, Explanation
from spade_logic.querying.explanation_text import explanation_text
from spade_logic.querying.exports import HEADINGS, describe, schema_text
from spade_logic.querying.goals import Question
from spade_logic.reports.tables import table_text
from spade_logic.rulebook.definitions import Relation
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.support.errors import UsageError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import counted

COMMANDS = {
    ":help": "this list; :help NAME describes a relation",
    ":schema": "the public relations; :schema all has the rest",
    ":explain": "prove the findings; :explain GOAL proves a goal, or says why it fails",
    ":find": "a small pipeline that meets a goal: :find [BLOCKS [REFERENCES]] GOAL",
    ":reload": "read the pipelines, their blocks and the rules again",
    ":reset": "forget the clauses entered here",
    ":quit": "leave; so does Ctrl-D",
}
_HELP = """Enter a goal, such as block(B, T) & uses_network(T), or a clause to keep, such as
source(B) <= block(B, _) & ~depends_on(B, _). An entry goes on after &, <= or an open bracket."""


class Session:
    def __init__(self, load: Callable[[], Loaded], engine: str, corpus: bool) -> None:
        self._load, self._engine, self._corpus = load, engine, corpus
        self._clauses: list[Clause] = []
        self._entries = 0
        self.loaded = load()
        self.relations = self._built_in_relations()

    def _built_in_relations(self) -> dict[str, Relation]:
        return Question("", self.loaded.project.book, corpus=self._corpus).visible

    def respond(self, entry: str) -> str:
        if entry.lstrip().startswith(":"):
            command, *rest = entry.split(maxsplit=1)
            return self._command(command, "".join(rest).strip())
        inquiry = self._inquiry(entry)
        question = inquiry.question(self.loaded.project)
        defined = question.definitions[len(self._clauses) :]
        if question.goal is None:
            reply = ", ".join(dict.fromkeys(clause.head.relation for clause in defined))
            reply = f"Defined {reply}." if reply else ""
        else:
            columns, rows, notes, _ = self.loaded.answer(inquiry)
            for text in notes:
                note(text)
            table = table_text(columns, rows) + counted(len(rows), "row")
            reply = table if columns else "yes" if rows else "no"
        self._clauses, self.relations = question.definitions, question.visible
        return reply

    def _inquiry(self, text: str) -> Inquiry:
        self._entries += 1
        return Inquiry(text, self._engine, self._corpus, self._clauses, f"<entry {self._entries}>")

    def _explain(self, goal: str) -> str:
        if self._corpus:
            raise UsageError(NO_CORPUS_PROOFS)
        subject = self.loaded.only(":explain")
        question = self._inquiry(goal).question(subject.project) if goal else None
        explanation = Explanation(subject, question, None)
        for text in explanation.notes:
            note(text)
        return explanation_text(explanation).rstrip("\n")

    def _search(self, entry: str) -> str:
        from spade_logic.searching.finding import find, none_within

        if self._corpus:
            raise UsageError(":find searches single pipelines; start the REPL without --corpus")
        goal = re.sub(r"^([0-9]{1,9}\s+){0,2}", "", entry)
        given, usual = [*map(int, entry.removesuffix(goal).split())], Bounds()
        blocks, references = *given, *[usual.blocks, usual.references][len(given) :]
        project, bounds = self.loaded.project, Bounds(blocks, references)
        question = self._inquiry(goal).question(project)
        witness = find(project, question, Effort(bounds, label="Searching"))
        return witness.rstrip() if witness else none_within(project, bounds)

    def _command(self, command: str, rest: str) -> str:
        if command in (":help", ":schema") and rest not in ("", "all"):
            if rest in self.relations:
                return describe(self.relations[rest])
            if rest in BUILT_INS:
                return f"{rest}({', '.join(BUILT_INS[rest])})\n    A built-in condition on text."
            advice = did_you_mean(rest, [*self.relations, *BUILT_INS])
            raise UsageError(f"unknown relation {rest}{advice}")
        if command == ":help":
            return "\n".join([_HELP, *(f"  {name:10}{job}" for name, job in COMMANDS.items())])
        if command == ":schema":
            return schema_text(self.relations.values(), sections=len(HEADINGS) if rest else 1)
        if command == ":explain":
            return self._explain(rest)
        if command == ":find":
            return self._search(rest)
        if command == ":reload":
            self.loaded = self._load()
            self.relations = self._built_in_relations() | self.relations
            blocks = sum(len(subject.pipeline.blocks) for subject in self.loaded.subjects)
            return f"Loaded {counted(blocks, 'block')}."
        if command == ":reset":
            self._clauses, self.relations = [], self._built_in_relations()
            return "Forgot the clauses entered here."
        if command in (":quit", ":q"):
            raise EOFError
        raise UsageError(f"no command {command}{did_you_mean(command, COMMANDS) or '; see :help'}")
