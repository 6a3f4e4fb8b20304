"""What a REPL does with each entry."""

from collections.abc import Callable

from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.syntax import Clause
from spade_logic.querying.answers import answer, unknown_codes
from spade_logic.querying.explanation import Explanation
from spade_logic.querying.explanation_text import explanation_text
from spade_logic.querying.goals import Question
from spade_logic.querying.schema import describe, schema_text
from spade_logic.reports.tables import table_text
from spade_logic.support.errors import UsageError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import counted

COMMANDS = {
    ":help": "this list; :help NAME describes a relation",
    ":schema": "the public relations; :schema all has the rest",
    ":explain": "prove the findings; :explain GOAL proves a goal, or says why it fails",
    ":reload": "read the pipeline, its blocks and the rules again",
    ":reset": "forget the clauses entered here",
    ":quit": "leave; so does Ctrl-D",
}
_HELP = """Enter a goal, such as block(B, T) & uses_network(T), or a clause to keep, such as
source(B) <= block(B, _) & ~depends_on(B, _). An entry goes on after &, <= or an open bracket."""


class Session:
    def __init__(
        self, load: Callable[[], PipelineSubject], engine: str, note: Callable[[str], None]
    ) -> None:
        self._load = load
        self._engine = engine
        self._note = note
        self._clauses: list[Clause] = []
        self._entries = 0
        self.subject = load()
        self.relations = self.subject.project.book.relations

    def respond(self, entry: str) -> str:
        if entry.lstrip().startswith(":"):
            command, *rest = entry.split(maxsplit=1)
            return self._command(command, "".join(rest).strip())
        question = self._question(entry)
        defined = question.definitions[len(self._clauses) :]
        if question.goal is None:
            reply = ", ".join(dict.fromkeys(clause.head.relation for clause in defined))
            reply = f"Defined {reply}." if reply else ""
        else:
            rows = answer(question, self.subject, self._engine)
            table = table_text(question.columns, rows) + counted(len(rows), "row")
            reply = table if question.columns else "yes" if rows else "no"
        self._clauses = question.definitions
        self.relations = {
            name: each for name, each in question.relations.items() if "#" not in name
        }
        return reply

    def _question(self, text: str) -> Question:
        self._entries += 1
        book = self.subject.project.book
        question = Question(text, book, self._clauses, f"<entry {self._entries}>")
        for note in unknown_codes(question, self.subject).values():
            self._note(note)
        return question

    def _command(self, command: str, rest: str) -> str:
        if command in (":help", ":schema") and rest not in ("", "all"):
            if rest not in self.relations:
                raise UsageError(f"unknown relation {rest}{did_you_mean(rest, self.relations)}")
            return describe(self.relations[rest])
        if command == ":help":
            return "\n".join([_HELP, *(f"  {name:10}{job}" for name, job in COMMANDS.items())])
        if command == ":schema":
            return schema_text(self.relations.values(), sections=5 if rest else 1)
        if command == ":explain":
            question = self._question(rest) if rest else None
            return explanation_text(Explanation(self.subject, question, None)).rstrip("\n")
        if command == ":reload":
            self.subject = self._load()
            self.relations = {**self.relations, **self.subject.project.book.relations}
            return f"Loaded {counted(len(self.subject.pipeline.blocks), 'block')}."
        if command == ":reset":
            self._clauses, self.relations = [], self.subject.project.book.relations
            return "Forgot the clauses entered here."
        if command in (":quit", ":q"):
            raise EOFError
        raise UsageError(f"no command {command}{did_you_mean(command, COMMANDS) or '; see :help'}")
