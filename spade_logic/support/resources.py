"""The files that ship with the package: rules, grammars, and their prebuilt forms."""

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
BUNDLED = os.path.join(PACKAGE, "_data")
# A wheel carries rules/ and grammar/ inside the package; a checkout keeps them beside it.
_ROOT = BUNDLED if os.path.isdir(BUNDLED) else os.path.dirname(PACKAGE)
BUILT_IN_RULES = os.path.join(_ROOT, "rules")
PREBUILT = "prebuilt"
SCHEMA = "schema.dl"
BUILT_IN_SCHEMA = os.path.join(BUILT_IN_RULES, SCHEMA)


def built_in_path(*steps: str) -> str:
    return os.path.join(BUILT_IN_RULES, *steps)


def is_built_in(path: str) -> bool:
    return path.startswith(BUILT_IN_RULES + os.sep)


def grammar(name: str) -> str:
    with open(os.path.join(_ROOT, "grammar", name), encoding="utf-8") as stream:
        return stream.read()


def version() -> str:
    from importlib import metadata

    return metadata.version("spade-logic")


def shown_path(path: str) -> str:
    """A built-in rule file under its short name, such as rules/spade/cycle.dl."""
    return path.replace(BUILT_IN_RULES + os.sep, "rules" + os.sep, 1)


def prebuilt(name: str) -> bytes | None:
    """A file that was compiled when the wheel was built. A checkout has none."""
    try:
        with open(os.path.join(BUNDLED, PREBUILT, name), "rb", buffering=0) as stream:
            return stream.readall()
    except FileNotFoundError:
        return None
