"""Parsing a command's arguments, with the options that several commands share."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options
from spade_logic.support.errors import UsageError

_SHARED = {
    "--blocks": ("PATH", "a collection, a folder of collections, or a snapshot"),
    "--inspect": ("", "read the headers of the local files that the pipeline fetches"),
    "--rules": ("PATH", "a rule file, or a folder of them"),
    "--select": ("NAMES", "only these rules or groups, separated by commas"),
    "--ignore": ("NAMES", "not these rules or groups"),
}


class Parser(argparse.ArgumentParser):
    def __init__(self, program: str, description: str | None, arguments: Sequence[str]) -> None:
        # With a fixed width, argparse does not import shutil to measure the terminal.
        formatter = partial(argparse.HelpFormatter, width=100, max_help_position=28)
        super().__init__(program, None, description, formatter_class=formatter, allow_abbrev=False)
        self._arguments = arguments

    def read(self) -> argparse.Namespace:
        """Options may stand between paths. The slower parse for that runs only if they do."""
        parsed, left_over = self.parse_known_args(self._arguments)
        return self.parse_intermixed_args(self._arguments) if left_over else parsed

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")

    def flag(self, name: str, purpose: str) -> None:
        self.add_argument(name, action="store_true", help=purpose)

    def repeated(self, name: str, value: str, purpose: str) -> None:
        self.add_argument(name, action="append", default=[], metavar=value, help=purpose)

    def formats(self, *names: str) -> None:
        self.add_argument("--format", choices=names, default=names[0], help="default: %(default)s")

    def shared(self, *names: str) -> None:
        """Declare these of the options that several commands have."""
        for name in names:
            value, purpose = _SHARED[name]
            if value:
                self.repeated(name, value, purpose)
            else:
                self.flag(name, purpose)

    def engine(self, default: str = "compiled") -> None:
        choices = list(dict.fromkeys([default, "compiled", "pydatalog"]))
        self.add_argument("--engine", choices=choices, default=default, help="default: %(default)s")


def open_workspace(
    parsed: argparse.Namespace, for_queries: bool = False, one_file: bool = False
) -> Workspace:
    return Workspace(Options.of(vars(parsed)), None, for_queries, one_file)


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number")
    return int(text)
