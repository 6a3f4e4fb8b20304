"""The rule and grammar files that ship with the package."""

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
BUNDLED = os.path.join(PACKAGE, "_data")
# A wheel carries rules/ and grammar/ inside the package; a checkout keeps them beside it.
_ROOT = BUNDLED if os.path.isdir(BUNDLED) else os.path.dirname(PACKAGE)
BUILT_IN_RULES = os.path.join(_ROOT, "rules")
SCHEMA = "schema.dl"
BUILT_IN_SCHEMA = os.path.join(BUILT_IN_RULES, SCHEMA)


def built_in_path(*steps: str) -> str:
    return os.path.join(BUILT_IN_RULES, *steps)


def grammar(name: str) -> str:
    with open(os.path.join(_ROOT, "grammar", name), encoding="utf-8") as stream:
        return stream.read()


def version() -> str:
    from importlib import metadata

    return metadata.version("spade-logic")


def shown_path(path: str) -> str:
    """A built-in rule file under its short name, such as rules/spade/cycle.dl."""
    return path.replace(BUILT_IN_RULES + os.sep, "rules" + os.sep, 1)
