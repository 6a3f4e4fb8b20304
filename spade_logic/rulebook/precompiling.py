"""The built-in rules, compiled for the wheel in a form that every supported Python can load."""

import io
import marshal
import os
import pickle
from typing import Any

from spade_logic.datalog.engines.compiled import CompiledStratum, ImportedStratum
from spade_logic.documents import short_codes
from spade_logic.documents.source import Source
from spade_logic.rulebook.building import build
from spade_logic.rulebook.rule_files import PREBUILT_RULES, ingredients, rule_files
from spade_logic.support import prebuilt
from spade_logic.support.resources import BUILT_IN_RULES, built_in_path, grammar

_MODULE = f"spade_logic._data.{prebuilt.FOLDER}.solvers"


def precompile(folder: str) -> None:
    """Write what becomes the package's `_data/prebuilt`."""
    files = [_Movable(file) for file in rule_files(BUILT_IN_RULES) if file.endswith(".dl")]
    sources = [Source.read(file) for file in files]
    pickled = io.BytesIO()
    pickler = _SourcePickler(pickled)
    pickler.dump(build(sources, set(files)))
    prebuilt.write_prebuilt(folder, PREBUILT_RULES, ingredients(sources), pickled.getvalue())
    with open(os.path.join(folder, "solvers.py"), "w", encoding="utf-8") as module:
        module.write("# Generated from rules/ when the wheel was built.\nSOLVERS = []\n")
        module.writelines(f"{text}\nSOLVERS.append(solve)\n" for text in pickler.functions)
    made_from = [grammar(short_codes.GRAMMAR).encode()]
    prebuilt.write_prebuilt(folder, short_codes.GRAMMAR, made_from, short_codes.terminal())


class _Movable(str):
    """The path of a rule file, which unpickles as that file's path wherever it is installed."""

    def __reduce__(self) -> tuple[Any, ...]:
        return built_in_path, tuple(os.path.relpath(self, BUILT_IN_RULES).split(os.sep))


class _SourcePickler(pickle.Pickler):
    """Bytecode suits one Python only. So solvers leave as source, which the installer compiles."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, protocol=5)
        self.functions: list[str] = []

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, CompiledStratum):
            return NotImplemented
        self.functions.append(value.text)
        constants = marshal.dumps(value.constants, 4)
        return ImportedStratum, (_MODULE, len(self.functions) - 1, constants)
