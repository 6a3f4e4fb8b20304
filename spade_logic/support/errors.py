"""The errors that reach users, each with its place."""

from typing import NamedTuple


class Place(NamedTuple):
    """A stretch of a file. Lines and columns count characters from 1; the end is exclusive."""

    path: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"

    def start(self) -> dict[str, str | int]:
        """Where the stretch begins, for a JSON record."""
        return {"path": self.path, "line": self.line, "column": self.column}


def with_urls_masked(message: str) -> str:
    """A path or a setting that an error names may be a URL with a credential in it."""
    if ":/" not in message:
        return message
    from spade_logic.support.credentials import masked

    return masked(message)


class SpadeLogicError(Exception):
    """Base of every error that spade-logic raises on purpose."""

    exit_code = 2
    text = ""
    """What `place` points into, where that is not a file."""

    def __init__(self, reason: str, place: Place | None = None) -> None:
        self.reason = with_urls_masked(reason)
        super().__init__(self.reason, place)
        self.place = place

    def __str__(self) -> str:
        return f"{with_urls_masked(str(self.place))}: {self.reason}" if self.place else self.reason

    @property
    def by_line(self) -> str:
        """The line, column and reason, for a message that has already named the file."""
        at = self.place
        return f"line {at.line}, column {at.column}: {self.reason}" if at else self.reason


class InputError(SpadeLogicError):
    """A pipeline, manifest, lockfile, snapshot or registry cannot be read or written."""

    exit_code = 1


class UsageError(SpadeLogicError):
    """A call or a setting is wrong."""


class RuleError(UsageError):
    """A rule file or a query is wrong."""


class LimitError(UsageError):
    """An evaluation ran past one of its stated limits."""


class UndecidedError(LimitError):
    """A search ran out of time, or its answer depends on something that it does not try."""
