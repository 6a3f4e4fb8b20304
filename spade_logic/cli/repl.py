"""The `repl` command: answers each goal, keeps each clause, and completes names."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from spade_logic.cli.arguments import Parser
from spade_logic.cli.output import note, report_error, write_lines
from spade_logic.cli.pipelines import Pipelines
from spade_logic.cli.questions import CORPUS_HELP
from spade_logic.datalog.language.parser import is_unfinished
from spade_logic.datalog.language.resolution import BUILT_INS
from spade_logic.datalog.language.syntax import Clause
from spade_logic.querying.answers import Inquiry, Loaded, load_for_questions
from spade_logic.querying.explanation import NO_CORPUS_PROOFS, Explanation
from spade_logic.querying.explanation_text import explanation_text
from spade_logic.querying.exports import HEADINGS, describe, schema_text
from spade_logic.querying.goals import Question
from spade_logic.reports.tables import table_text
from spade_logic.rulebook.definitions import Relation
from spade_logic.searching.bounds import Bounds, Effort
from spade_logic.support.errors import InputError, SpadeLogicError, UsageError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import counted, printable, quote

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
        self.relations = self._visible_relations()

    def _visible_relations(self) -> dict[str, Relation]:
        return Question("", self.loaded.project.book, self._clauses, corpus=self._corpus).visible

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
            self.relations = self._visible_relations()
            blocks = sum(len(subject.pipeline.blocks) for subject in self.loaded.subjects)
            return f"Loaded {counted(blocks, 'block')}."
        if command == ":reset":
            self._clauses = []
            self.relations = self._visible_relations()
            return "Forgot the clauses entered here."
        if command in (":quit", ":q"):
            raise EOFError
        raise UsageError(f"no command {command}{did_you_mean(command, COMMANDS) or '; see :help'}")


class SessionCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        before, subjects = document.text_before_cursor, self._session.loaded.subjects
        in_quotes = before.count('"') % 2
        word = before[before.rindex('"') :] if in_quotes else re.split(r"[^\w@:]", before)[-1]
        if in_quotes or word.startswith("@"):
            blocks = [block for subject in subjects for block in subject.pipeline.blocks]
            options = {quote(name): type_name for _, name, type_name in blocks}
            options |= {quote(type_name): "block type" for _, _, type_name in blocks}
        elif word.startswith(":"):
            options = COMMANDS
        else:
            relations = self._session.relations.values()
            ordered = sorted(relations, key=lambda each: (each.role != "public", each.name))
            options = {each.name: f"({', '.join(each.columns)})" for each in ordered}
            for name, columns in BUILT_INS.items():
                options.setdefault(name, f"({', '.join(columns)})")
        for text, about in options.items():
            if word and (text.startswith(word) or text.startswith('"' + word)):
                yield Completion(text, -len(word), display_meta=printable(about))


def _history() -> History:
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    path = os.path.join(home, "spade-logic", "history")
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)


def run_repl(parser: Parser) -> int:
    """Ask questions about pipelines, at a prompt or from piped lines. :help lists the commands."""
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.shared("--blocks", "--inspect", "--rules", "--select", "--ignore")
    parser.engine("auto")
    parser.flag("--corpus", CORPUS_HELP)
    parsed = parser.read()
    if "-" in parsed.paths:
        raise UsageError("the REPL reads its entries from stdin, so the pipeline must be a file")
    session = Session(lambda: _load(parsed), parsed.engine, parsed.corpus)
    read_line: Callable[[str], str] = _piped_line
    if sys.stdin.isatty():
        editor = PromptSession[str](history=_history(), completer=SessionCompleter(session))
        read_line = editor.prompt
        note(f"Loaded {', '.join(parsed.paths) or 'no pipeline'}. Enter a goal, or :help.")
    exit_code = 0
    while True:
        try:
            reply = session.respond(_entry(read_line))
            if reply:
                write_lines(reply)
                sys.stdout.flush()
        except SpadeLogicError as error:
            report_error(error)
            if read_line is _piped_line:  # A script has no other way to notice.
                exit_code = max(exit_code, error.exit_code)
        except KeyboardInterrupt:
            if read_line is _piped_line:
                raise
        except EOFError:
            return exit_code


def _load(parsed: Namespace) -> Loaded:
    pipelines = Pipelines(parsed)
    try:
        subjects = list(pipelines.each(load_for_questions)) if parsed.paths else []
    except SystemExit:
        raise InputError("no pipeline could be loaded") from None
    return Loaded(pipelines.workspace, subjects, pipelines.several)


def _piped_line(prompt: str) -> str:
    line = sys.stdin.buffer.readline()
    if not line:
        raise EOFError
    return line.decode("utf-8-sig", "replace").rstrip("\r\n")


def _entry(read_line: Callable[[str], str]) -> str:
    """An empty line, or the end of the input, ends an entry that is still open."""
    entry = read_line("?- ")
    while is_unfinished(re.sub(r"^:explain|^:find[\s0-9]*", "", entry)):
        try:
            line = read_line("|  ")
        except EOFError:
            break
        if not line.strip():
            break
        entry += "\n" + line
    return entry
