"""A declarative checker for Spade pipelines. docs/python.md describes this interface."""

# ruff: noqa: F405
from typing import TYPE_CHECKING

from spade_logic.support.errors import (
    InputError,
    LimitError,
    Place,
    RuleError,
    SpadeLogicError,
    UndecidedError,
    UsageError,
)

if TYPE_CHECKING:
    from spade_logic.api import *  # noqa: F403 (`__all__` says which names are public)
    from spade_logic.checking.findings import Finding
    from spade_logic.codes.commands import Change, convert, lock, rename

__all__ = [
    "Answers",
    "Change",
    "Checker",
    "Diff",
    "Finding",
    "InputError",
    "LimitError",
    "Pipelines",
    "Place",
    "Proof",
    "Result",
    "RuleError",
    "SpadeLogicError",
    "UndecidedError",
    "UsageError",
    "add",
    "check",
    "check_text",
    "convert",
    "diff",
    "diff_git",
    "find",
    "load",
    "load_text",
    "lock",
    "rename",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Imported on first use, because the command line starts through this package too.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name in ("Change", "convert", "lock", "rename"):
            from spade_logic.codes import commands

            return getattr(commands, name)
        from spade_logic import api

        return getattr(api, name)
