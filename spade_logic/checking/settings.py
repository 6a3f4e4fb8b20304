"""Options, from the caller and from the nearest spade-logic.toml."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError, Place, UsageError

Path = str | os.PathLike[str]
FILE_NAME = "spade-logic.toml"
FORMATS = ("spade", "full", "concise", "json", "sarif", "github")
_LISTS = ("blocks", "rules", "select", "ignore", "exclude")
_SWITCHES = ("strict", "inspect")
_DESCRIPTORS = ("/dev/fd/", "/proc/self/fd/")


class Options(NamedTuple):
    blocks: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    levels: tuple[tuple[str, str], ...] = ()
    strict: bool = False
    inspect: bool = False
    engine: str = "compiled"
    format: str = ""
    own_blocks: str = ""
    """The blocks/ folder of the collection that the pipeline lies in, if any."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Options":
        """From a command's parsed arguments, or the keyword arguments of a Python call."""
        return cls(
            blocks=strings(given.get("blocks", ())),
            rules=strings(given.get("rules", ())),
            select=names(given.get("select", ())),
            ignore=names(given.get("ignore", ())),
            strict=given.get("strict", False),
            inspect=given.get("inspect", False),
            engine="pydatalog" if given.get("engine") == "pydatalog" else "compiled",
        )

    def over(self, settings: "Options") -> "Options":
        """These options on top of the settings. `rules` and `ignore` add, and the rest replace."""
        return Options(
            self.blocks or settings.blocks,
            settings.rules + self.rules,
            self.select or settings.select,
            self.ignore if self.select else settings.ignore + self.ignore,
            settings.levels + self.levels,
            self.strict or settings.strict,
            self.inspect or settings.inspect,
            self.engine,
            self.format or settings.format,
            self.own_blocks,
        )


def strings(given: Path | Iterable[Path]) -> tuple[str, ...]:
    """One text or path, or several, as a tuple of texts."""
    several: Iterable[Path] = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.fspath(each) for each in several)


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(name.strip() for listed in strings(given) for name in listed.split(","))


def is_descriptor(path: str) -> bool:
    """Whether the path only stands for an open stream, such as a shell's <(command)."""
    return path == "/dev/stdin" or path.startswith(_DESCRIPTORS)


def folder_of(path: str) -> str:
    """Where to look for a pipeline's settings. A stream takes those of the current folder."""
    return "" if is_descriptor(path) else os.path.dirname(path)


def find_settings(folder: str) -> str | None:
    """The nearest settings file in or above a folder. A broken link counts, to be reported."""
    folder = os.path.abspath(folder)
    while not os.path.lexists(os.path.join(folder, FILE_NAME)):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return os.path.join(folder, FILE_NAME)


def find_own_blocks(folder: str) -> str:
    """The blocks/ folder of the nearest collection in or above a folder, within its repository."""
    folder = os.path.abspath(folder)
    while True:
        blocks = os.path.join(folder, "blocks")
        if os.path.isdir(blocks):
            from spade_logic.documents.recognition import is_collection

            if is_collection(folder):
                return nearby(blocks)
        if os.path.lexists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)


def read_settings(path: str) -> Options:
    return settings_of(_source(path))


def settings_of(source: Source) -> Options:
    table = _table(source)
    blocks, rules, select, ignore, _ = (_listed(table.get(key, [])) for key in _LISTS)

    def located(paths: tuple[str, ...]) -> tuple[str, ...]:
        folder = os.path.dirname(os.path.abspath(source.path))
        return tuple(nearby(os.path.join(folder, os.path.expanduser(each))) for each in paths)

    levels = tuple(table.get("levels", {}).items())
    single = {key: table[key] for key in (*_SWITCHES, "format") if key in table}
    return Options(located(blocks), located(rules), select, ignore, levels, **single)


def read_exclude(path: str) -> tuple[str, ...]:
    """The patterns of `exclude`. A walk asks every settings file, and most have none."""
    source = _source(path)
    patterns = _listed(_table(source).get("exclude", [])) if source.mentions("exclude") else ()
    return tuple(re.sub(r"^(!?)\./", r"\1/", pattern) for pattern in patterns)


def _source(path: str) -> Source:
    try:
        return Source.read_regular(nearby(path))
    except InputError as error:
        raise UsageError(error.reason, error.place) from None


def _table(source: Source) -> dict[str, Any]:
    import tomllib

    if source.undecodable:
        raise UsageError("not readable as text; save the file as UTF-8", source.undecodable)
    try:
        table = tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        at = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        place = Place(source.path, *(map(int, at.groups() * 2) if at else ()))
        raise UsageError(f"invalid TOML: {str(error).partition(' (at line')[0]}", place) from None
    for key, value in table.items():
        fault = _fault(key, value)
        if fault:
            raise UsageError(fault, place_of_word(source, key))
    return table


def place_of_word(source: Source, word: str) -> Place:
    found = re.search(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(word)})(?![\w-])", source.text)
    return source.span(*found.span(1)) if found else Place(source.path)


def nearby(path: str) -> str:
    """The path from the current folder, if it lies below it."""
    inside = os.path.join(os.getcwd(), "")
    return path.removeprefix(inside) or os.curdir


def _listed(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list) else (value,)


def _fault(key: str, value: Any) -> str:
    if key in _LISTS:
        valid = all(isinstance(each, str) and "\0" not in each for each in _listed(value))
        empty = key == "select" and value == []
        return "" if valid and not empty else f"{key} must be a string or a list of strings"
    if key in _SWITCHES:
        return "" if isinstance(value, bool) else f"{key} must be true or false"
    if key == "format":
        return "" if value in FORMATS else f"format must be one of {', '.join(FORMATS)}"
    if key == "levels":
        valid = isinstance(value, dict) and all(v in ("error", "warning") for v in value.values())
        return "" if valid else 'levels must be a table that gives rules "error" or "warning"'
    from spade_logic.support.nearest import did_you_mean

    known = [*_LISTS, "levels", *_SWITCHES, "format"]
    return f"unknown setting {key}{did_you_mean(key, known) or '; use ' + ', '.join(known)}"
