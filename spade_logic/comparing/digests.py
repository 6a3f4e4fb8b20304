"""Short stand-ins that are equal just when the values are, and that hold no credential."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from spade_logic.documents.scalars import kind_of, to_number

# From here on, Go writes a whole float with an exponent, and so not as it writes the integer.
_FIRST_WITH_EXPONENT = 1e6


def digest(parts: Iterable[object]) -> str:
    """The order of the parts does not count."""
    return blake2b(ascii(sorted(map(ascii, parts))).encode(), digest_size=16).hexdigest()


class ValueDigests:
    """Of YAML values, as Spade writes them back for its cache key."""

    def __init__(self) -> None:
        # By identity, so that an alias costs no more than it took to write.
        self._known: dict[int, str] = {}

    def of(self, value: Any) -> str:
        if id(value) not in self._known:
            parts: Iterable[object]
            if isinstance(value, dict):
                parts = [(str(key), self.of(item)) for key, item in value.items()]
            elif isinstance(value, list):
                parts = [tuple(self.of(item) for item in value)]
            else:
                parts = [_scalar(value)]
            self._known[id(value)] = digest(["list" * isinstance(value, list), *parts])
        return self._known[id(value)]


def _scalar(value: Any) -> tuple[str, object]:
    kind = kind_of(value)
    if kind == "null":
        return kind, None
    if kind == "boolean":
        return kind, value.lower()
    if kind not in ("number", "octal"):
        return kind, str(value)
    number = to_number(value)
    if isinstance(number, float) and number.is_integer() and abs(number) < _FIRST_WITH_EXPONENT:
        number = int(number)
    return "number", value.lower().lstrip("+") if number is None else number
