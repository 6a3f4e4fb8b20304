"""The built-in rules, compiled for the wheel in a form that every supported Python can load."""

import io
import marshal
import os
import pickle
import sys
from copy import copy
from pathlib import Path
from typing import Any

from spade_logic.datalog.engines.runtime import CompiledStratum, ImportedStratum
from spade_logic.datalog.passes.strata import beneath
from spade_logic.documents import short_codes
from spade_logic.documents.source import Source
from spade_logic.rulebook.book import Rulebook
from spade_logic.rulebook.building import build
from spade_logic.rulebook.interface import HIDDEN
from spade_logic.rulebook.rule_files import PREBUILT_RULES, ingredients, rule_files
from spade_logic.support import prebuilt
from spade_logic.support.resources import BUILT_IN_RULES, built_in_path, grammar

_PACKAGE = f"spade_logic._data.{prebuilt.FOLDER}."
_HEADING = "# Generated from rules/ when the wheel was built.\nSOLVERS = []\n"


def precompile(folder: str) -> None:
    """Write what becomes the package's `_data/prebuilt`."""
    files = [_Movable(file) for file in rule_files(BUILT_IN_RULES) if file.endswith(".dl")]
    sources = [Source.read(file) for file in files]
    book = build(sources, set(files))
    for name, part in book.pickled_parts.items():
        Path(folder, name).write_bytes(part)
    rarely_needed = _rarely_needed(book)
    book.pickled_parts = prebuilt.PrebuiltParts()
    pickled = io.BytesIO()
    pickler = _SourcePickler(pickled, rarely_needed)
    pickler.dump(book)
    prebuilt.write_prebuilt(folder, PREBUILT_RULES, ingredients(sources), pickled.getvalue())
    for module, functions in pickler.modules.items():
        listed = (f"{text}\nSOLVERS.append(solve)\n" for text in functions)
        Path(folder, f"{module}.py").write_text("".join([_HEADING, *listed]), "utf-8")
    made_from = [grammar(short_codes.GRAMMAR).encode()]
    prebuilt.write_prebuilt(folder, short_codes.GRAMMAR, made_from, short_codes.terminal())


def _rarely_needed(book: Rulebook) -> set[str]:
    """The relations that only hints, queries and Spade's layout read."""
    findings = (form.relation for rule in book.rules.values() for form in rule.forms)
    # Asking a copy keeps the unpickled strata out of the book.
    return book.compiled.keys() - beneath([*findings, HIDDEN], copy(book).strata)


class _Movable(str):
    """The path of a rule file, which unpickles as that file's path wherever it is installed."""

    def __reduce__(self) -> tuple[Any, ...]:
        return built_in_path, tuple(os.path.relpath(self, BUILT_IN_RULES).split(os.sep))


class _SourcePickler(pickle.Pickler):
    """Bytecode suits one Python only. So solvers leave as source, which the installer compiles."""

    def __init__(self, stream: io.BytesIO, rarely_needed: set[str]) -> None:
        super().__init__(stream, protocol=5)
        self._rarely_needed = rarely_needed
        self.modules: dict[str, list[str]] = {"usual_solvers": [], "other_solvers": []}

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, CompiledStratum):
            return NotImplemented
        # The constants of a solver include the names of the relations that it solves.
        named = (each for each in value.constants if isinstance(each, str))
        module = "usual_solvers" if self._rarely_needed.isdisjoint(named) else "other_solvers"
        self.modules[module].append(value.text)
        number, constants = len(self.modules[module]) - 1, marshal.dumps(value.constants, 4)
        return ImportedStratum, (sys.intern(_PACKAGE + module), number, constants)
