"""A document's values with every credential hidden. Facts and messages are made from these."""

import re
from operator import is_
from typing import Any

from spade_logic.documents import credentials
from spade_logic.documents.credentials import MASK
from spade_logic.documents.scalars import Hidden, Typed, kind_of
from spade_logic.documents.source_text import SourceText
from spade_logic.support.errors import InputError, Place

Steps = tuple[str | int, ...]


def _hidden(original: str, number: int = 1) -> Hidden:
    hidden = Hidden(MASK if number == 1 else f"{MASK} {number}")
    hidden.original = original
    return hidden


class Hiding:
    def __init__(self, source: SourceText, root: Any) -> None:
        self.sections: list[Steps] = []
        """The path of each entry whose value is hidden whole. `masking` stars the same ones."""
        self._written = source.text
        self._done: dict[tuple[int, bool], tuple[Any, bool]] = {}
        self._spilling = False
        """Whether the latest entry was a secret, so that the next may be one that slipped."""
        # YAML ends an unquoted value at " #", and in flow style at a comma, even in a password.
        cuts = (re.match(r"(.*?)(,| #)", each[0]) for each in credentials.passwords(source.text))
        self._cuts = {cut[1]: cut[2] for cut in cuts if cut}
        self._in_password = False
        try:
            self.root = self._value(root, ())
        except RecursionError:
            raise InputError("aliases nest a value past the limit", Place(source.path)) from None
        self._done.clear()

    def _value(self, value: Any, path: Steps) -> Any:
        if isinstance(value, str):
            if credentials.holds_an_entry(value):
                self.sections.append(path)
                return _hidden(value)
            return self._text(value) if "/" in value or self._in_password else value
        is_fixed = not path or (len(path) == 2 and path[0] == "blocks")
        identity = id(value), is_fixed  # Aliases share their values, and so the work.
        if identity not in self._done:
            if isinstance(value, dict):
                shown: Any = self._mapping(value, path, is_fixed)
            else:
                shown = [self._value(item, (*path, at)) for at, item in enumerate(value, 1)]
            self._done[identity] = value if _is_unchanged(value, shown) else shown, self._spilling
            self._in_password = False
        shown, self._spilling = self._done[identity]
        return shown

    def _mapping(self, mapping: dict[str, Any], path: Steps, is_fixed: bool) -> dict[str, Any]:
        """Spade fixes the keys of the root and of a block. Elsewhere a key may well be an arg."""
        shown: dict[str, Any] = {}
        # An entry with a dash before it can read as the next block.
        slipping, follows_secret = self._spilling and is_fixed, False
        for key, value in mapping.items():
            # A comma cuts {password: a,b} in two, and the rest reads as a key.
            is_rest = follows_secret and value == "" and f",{key}" in self._written
            slipped = (slipping or is_rest) and key not in credentials.SPADE_KEYS
            follows_secret = slipped or (
                credentials.is_sensitive(key) and _holds_secrets(key, value)
            )
            if follows_secret:
                opens = credentials.opens_secrets(key)
                self.sections.append((*path, key))
                hidden = self._secret(value)
                if isinstance(value, Typed) and not (opens or slipped):
                    hidden.kind = value.kind  # `password: 0123` is still a number.
                is_null = kind_of(value) == "null"
                shown[_key(key, not (slipped and is_null), shown)] = hidden
                self._spilling = opens or slipped
                slipping = self._spilling and (is_fixed or slipping or (opens and is_null))
            else:
                self._spilling = False
                name = self._value(key, path)
                shown[name] = self._value(value, (*path, key))
                slipping = self._spilling and is_fixed
        return shown

    def _secret(self, value: Any) -> Any:
        if isinstance(value, str):
            return value if kind_of(value) in ("null", "boolean") else _hidden(value)
        if isinstance(value, list):
            return [self._secret(item) for item in value]
        shown: dict[str, Any] = {}
        for key, item in value.items():
            shown[_key(key, kind_of(item) != "null", shown)] = self._secret(item)
        return shown

    def _text(self, text: str) -> str:
        if self._in_password:
            _, at, host = text.rpartition("@")
            self._in_password = not at
            return f"{MASK}@{host}" if at else MASK if text else text
        tail = text[text.rfind("://") :]
        if tail in self._cuts:
            self._in_password = self._cuts[tail] == ","
            text = text[: text.index(":", len(text) - len(tail) + 1) + 1] + MASK
        return credentials.without_passwords(text)


def _holds_secrets(key: str, value: Any) -> bool:
    """`password: {type: string}` declares an input, and holds none."""
    return isinstance(value, str) or "secrets" in key.lower() or credentials.opens_secrets(key)


def _is_unchanged(value: Any, shown: Any) -> bool:
    """Then the copy need not be kept."""
    if isinstance(value, dict) and not all(map(is_, value.values(), shown.values())):
        return False
    return all(map(is_, value, shown))


def _key(key: str, has_value: bool, taken: dict[str, Any]) -> str:
    if credentials.is_entry_name(key, has_value):
        return key
    return _hidden(key, len(taken) + 1 if MASK in taken else 1)
