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
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.passes.file_column import with_file_column
from spade_logic.datalog.passes.strata import beneath
from spade_logic.documents import short_codes
from spade_logic.documents.source import Source
from spade_logic.rulebook.building import build, quotient_program
from spade_logic.rulebook.interface import HIDDEN, UNCONFIRMED
from spade_logic.rulebook.rule_files import PREBUILT_RULES, rule_files
from spade_logic.support import resources
from spade_logic.support.resources import BUILT_IN_RULES, built_in_path

_PACKAGE = f"spade_logic._data.{resources.PREBUILT}."
_HEADING = "# Generated from rules/ when the wheel was built.\nSOLVERS = []\n"


def precompile(folder: str) -> None:
    """Write what becomes the package's `_data/prebuilt`."""
    listed = rule_files(BUILT_IN_RULES)
    files = [_Movable(file) for file in listed if file.endswith(".dl")]
    sources = [Source.read(file) for file in files]
    book = build(sources, set(files))
    # Asking a copy keeps the unpickled strata out of the book.
    strata = copy(book).strata
    findings = (form.relation for rule in book.rules.values() for form in rule.forms)
    # Only hints, queries and Spade's layout read these.
    rarely_needed = book.compiled.keys() - beneath([*findings, HIDDEN, UNCONFIRMED], strata)
    batch_solvers = solvers([*with_file_column(strata, book.static)], "compiled")
    variants = {"batch_solvers": batch_solvers, "quotient": quotient_program(strata, book.static)}
    for name, variant in variants.items():
        book.pickled_parts[name] = _SourcePickler(name, rarely_needed).write(variant, folder)
    book.example_blocks = [_Movable(file) for file in listed if file not in files]
    parts, book.pickled_parts = book.pickled_parts, {}
    parts[PREBUILT_RULES] = _SourcePickler("single", rarely_needed).write(book, folder)
    parts[short_codes.GRAMMAR] = short_codes.terminal()
    for name, part in parts.items():
        Path(folder, name).write_bytes(part)


class _Movable(str):
    """The path of a rule file, which unpickles as that file's path wherever it is installed."""

    def __reduce__(self) -> tuple[Any, ...]:
        return built_in_path, tuple(os.path.relpath(self, BUILT_IN_RULES).split(os.sep))


class _SourcePickler(pickle.Pickler):
    """Writes solvers as source for the installer to compile, since bytecode suits one Python."""

    def __init__(self, name: str, rarely_needed: set[str]) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream, protocol=5)
        self._name = name
        self._rarely_needed = rarely_needed
        self._modules: dict[str, dict[str, int]] = {}
        """Each module's functions, numbered. Solvers that differ only in constants share one."""

    def write(self, value: object, folder: str) -> bytes:
        """Write the modules of the value's solvers, and return its pickle."""
        self.dump(value)
        for module, functions in self._modules.items():
            listed = (f"{text}\nSOLVERS.append(solve)\n" for text in functions)
            Path(folder, f"{module}.py").write_text("".join([_HEADING, *listed]), "utf-8")
        return self._stream.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, CompiledStratum):
            return NotImplemented
        module = f"{self._name}_{'other' if value.relation in self._rarely_needed else 'usual'}"
        functions = self._modules.setdefault(module, {})
        number = functions.setdefault(value.text, len(functions))
        constants = marshal.dumps(value.constants, 4)
        return ImportedStratum, (sys.intern(_PACKAGE + module), number, constants)
