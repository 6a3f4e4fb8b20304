"""Finding rule files, and keeping their compiled form between runs."""

import os
import pickle
from collections.abc import Iterator, Sequence
from typing import cast

from spade_logic.datalog.engines.model import Solver
from spade_logic.documents.source import Source
from spade_logic.rulebook.book import Rulebook
from spade_logic.support.errors import InputError, RuleError, UsageError
from spade_logic.support.resources import BUILT_IN_RULES, PACKAGE, SCHEMA, grammar, prebuilt

PREBUILT_RULES = "rules.pickle"
_COMPILER = (
    "datalog",
    "datalog/language",
    "datalog/passes",
    "datalog/engines",
    "rulebook",
    "support",
)


def open_rulebook(paths: Sequence[str] = (), undeclared: bool = False) -> Rulebook:
    """The built-in rules and those at `paths`. A folder with a schema.dl replaces the built-in."""
    if not paths and (pickled := prebuilt(PREBUILT_RULES)):
        return cast(Rulebook, pickle.loads(pickled))
    copies = (path for path in paths if os.path.isfile(os.path.join(path, SCHEMA)))
    roots = list(dict.fromkeys([next(copies, BUILT_IN_RULES), *paths]))
    undeclared = undeclared and bool(paths)
    files = built_in = rule_files(roots[0])
    if roots[1:]:
        added = (file for root in roots[1:] for file in rule_files(root))
        distinct: dict[str, str] = {}
        for file in *built_in, *added:
            distinct.setdefault(os.path.realpath(file), file)
        files = list(distinct.values())
    try:
        sources = [Source.read(file) for file in files if not file.endswith(".blocks.yaml")]
    except InputError as error:
        raise RuleError(error.reason, error.place) from None
    book: Rulebook = pickle.loads(_compiled(sources, roots, set(built_in), undeclared))
    book.built_in_only = not paths
    book.example_blocks = [file for file in files if file.endswith(".blocks.yaml")]
    return book


def _ingredients(sources: Sequence[Source]) -> list[bytes]:
    return [grammar("rules.lark").encode(), *(source.data for source in sources)]


def _compiled(
    sources: Sequence[Source], roots: Sequence[str], built_in: set[str], undeclared: bool
) -> bytes:
    from spade_logic.support.cache import cached

    def compile_rules() -> bytes:
        from spade_logic.rulebook.building import build

        adds_to_built_in = roots[0] == BUILT_IN_RULES and len(roots) > 1
        base = open_rulebook() if adds_to_built_in else None
        return pickle.dumps(build(sources, built_in, undeclared, base))

    inputs = [source.path for source in sources], _ingredients(sources), _compiler_stamp()
    slot = repr(([os.path.abspath(root) for root in roots], undeclared))
    return cached(slot, inputs, compile_rules)


def open_program(name: str, engine: str) -> dict[str, Solver]:
    """The solvers of a folder of rules/ that has its own schema, and is no part of a check."""
    from spade_logic.support.cache import cached

    files = rule_files(os.path.join(BUILT_IN_RULES, name))
    sources = [Source.read(file) for file in files if file.endswith(".dl")]

    def solvers() -> dict[str, Solver]:
        from spade_logic.rulebook.building import build_program

        return build_program(sources, engine)

    if engine != "compiled":
        return solvers()
    inputs = _ingredients(sources), _compiler_stamp()
    return dict(pickle.loads(cached(name, inputs, lambda: pickle.dumps(solvers()))))


def files_under(root: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
        yield from (os.path.join(folder, name) for name in sorted(names) if name[0] != ".")


def rule_files(root: str) -> list[str]:
    if os.path.isfile(root):
        return [root]
    if not os.path.isdir(root):
        raise UsageError(f"no rules at {root}: no such file or folder")
    files = [file for file in files_under(root) if file.endswith((".dl", ".blocks.yaml"))]
    if os.path.join(root, SCHEMA) in files:
        # A folder inside with a schema of its own is another program.
        schemas = [file for file in files if file.endswith(os.sep + SCHEMA)]
        apart = [
            each.removesuffix(SCHEMA) for each in schemas if each != os.path.join(root, SCHEMA)
        ]
        files = [file for file in files if not file.startswith(tuple(apart))]
    if not any(file.endswith(".dl") for file in files):
        raise UsageError(f"no rules in {root}: it holds no *.dl file")
    return [file for file in files if root == BUILT_IN_RULES or os.path.isfile(file)]


def _compiler_stamp() -> list[tuple[str, int, int]]:
    """Changes when the code that compiles rules is upgraded or edited."""
    return sorted(
        (entry.name, status.st_mtime_ns, status.st_size)
        for package in _COMPILER
        for entry in os.scandir(os.path.join(PACKAGE, package))
        if entry.name.endswith(".py") and (status := entry.stat())
    )
