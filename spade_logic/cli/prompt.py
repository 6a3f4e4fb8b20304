"""The REPL's line editor."""

import os
import re
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from spade_logic.cli.session import COMMANDS, Session
from spade_logic.datalog.language.resolution import BUILT_INS
from spade_logic.support.text import printable, quote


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


def line_editor(session: Session) -> Callable[[str], str]:
    return PromptSession[str](history=_history(), completer=SessionCompleter(session)).prompt


def _history() -> History:
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    path = os.path.join(home, "spade-logic", "history")
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)
