"""The rule and grammar files that ship with the package."""

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_BUNDLED = os.path.join(PACKAGE, "_data")
# A wheel carries rules/ and grammar/ inside the package; a checkout keeps them beside it.
_ROOT = _BUNDLED if os.path.isdir(_BUNDLED) else os.path.dirname(PACKAGE)
BUILT_IN_RULES = os.path.join(_ROOT, "rules")


def grammar(name: str) -> str:
    with open(os.path.join(_ROOT, "grammar", name), encoding="utf-8") as stream:
        return stream.read()


def version() -> str:
    from importlib import metadata

    return metadata.version("spade-logic")


def shown_path(path: str) -> str:
    """A built-in rule file under its short name, such as rules/spade/cycle.dl."""
    return path.replace(BUILT_IN_RULES + os.sep, "rules" + os.sep, 1)
