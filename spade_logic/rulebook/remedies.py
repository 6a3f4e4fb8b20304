"""The edit actions of `fix:` and `guess:`."""

import re

from spade_logic.rulebook.definitions import Columns, Remedy
from spade_logic.rulebook.header_fields import known, locator
from spade_logic.rulebook.headers import Header

# How each action is written, and the variables that may follow its place.
_ACTIONS = {
    "quote": ("quote PLACE", ""),
    "set": ("set PLACE = Value [as Kind]", r"= (\w+)(?: as (\w+))?"),
    "write": ("write PLACE = Yaml", r"= (\w+)"),
    "refer": ("refer PLACE = Source Output [Input]", r"= (\w+) (\w+)(?: (\w+))?"),
    "rename": ("rename Code = New", r"= (\w+)"),
}


def remedy(header: Header, columns: Columns) -> Remedy | None:
    key = "fix" if "fix" in header else "guess"
    if key not in header:
        return None
    target, equals, rest = header.text(key).partition("=")
    action, *words = target.split() or [""]
    at = locator(header, key, tuple(words), columns)
    given = action in _ACTIONS and re.fullmatch(
        _ACTIONS[action][1], " ".join([equals, *rest.split()])
    )
    if at is None or not given:
        forms = "; ".join(form for form, _ in _ACTIONS.values())
        raise header.error(key, f"a {key} is one of {forms}")
    if action == "rename" and (at.steps or at.root not in columns):
        raise header.error(key, "rename takes the variable of a short code, and no path")
    if action == "refer" and (at.key or at.steps[-2:-1] != ("inputs",)):
        raise header.error(key, "refer takes the place of a reference, such as Block inputs Index")
    values = known(header, key, filter(None, given.groups()), columns)
    return Remedy(action, at, values, safe=key == "fix")
