"""The options that mean the same in every command."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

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
    def __init__(self, program: str, description: str | None) -> None:
        # With a fixed width, argparse does not import shutil to measure the terminal.
        formatter = partial(argparse.HelpFormatter, width=100, max_help_position=28)
        super().__init__(program, None, description, formatter_class=formatter, allow_abbrev=False)

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        parsed, left_over = self.parse_known_args(arguments)
        return self.parse_intermixed_args(arguments) if left_over else parsed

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


def names(values: Sequence[str]) -> tuple[str, ...]:
    return tuple(name.strip() for value in values for name in value.split(","))


def options(parsed: argparse.Namespace) -> Options:
    given = vars(parsed)
    return Options(
        blocks=tuple(given.get("blocks", ())),
        rules=tuple(given.get("rules", ())),
        select=names(given.get("select", ())),
        ignore=names(given.get("ignore", ())),
        strict=given.get("strict", False),
        inspect=given.get("inspect", False),
        engine="pydatalog" if given.get("engine") == "pydatalog" else "compiled",
    )


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number")
    return int(text)
