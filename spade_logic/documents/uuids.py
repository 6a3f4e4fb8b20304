"""UUIDs, spelled as Spade accepts and prints them."""

import os
import re
import time
from collections.abc import Iterator

from spade_logic.support.text import quote

NIL = "00000000-0000-0000-0000-000000000000"
CANONICAL = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}")
is_canonical = CANONICAL.fullmatch


def canonical(text: str) -> str:
    """Lower case with hyphens. The ValueError for anything else is worded as Spade's is."""
    if is_canonical(text):
        return text
    size, spelled = len(text.encode()), text.lower()
    if size == 45:
        if not spelled.startswith("urn:uuid:"):
            raise ValueError(f"invalid urn prefix: {quote(text[:9])}")
        spelled = spelled[9:]
    elif size == 38:
        spelled = spelled.removeprefix("{").removesuffix("}")
    elif size == 32:
        spelled = _hyphenated(spelled)
    elif size != 36:
        raise ValueError(f"invalid UUID length: {size}")
    if not is_canonical(spelled):
        raise ValueError("invalid UUID format")
    return spelled


def minted() -> Iterator[str]:
    """Fresh version 7 UUIDs: the time in milliseconds, then random bits."""
    while True:
        noise = os.urandom(10).hex()
        variant = "89ab"[int(noise[0], 16) % 4]
        yield _hyphenated(f"{time.time_ns() // 10**6:012x}7{noise[1:4]}{variant}{noise[4:19]}")


def provisional(code: str) -> str:
    """A stand-in UUID for a code with no binding. It is the same on every run."""
    from hashlib import blake2b

    digest = blake2b(code.encode(), digest_size=9).hexdigest()
    return f"00000000-0000-7{digest[:3]}-8{digest[3:6]}-{digest[6:]}"


def _hyphenated(digits: str) -> str:
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
