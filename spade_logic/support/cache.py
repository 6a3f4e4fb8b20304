"""Build products kept in the user's cache folder. A bad or missing cache only costs time."""

import marshal
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from spade_logic.support.resources import PACKAGE


def cached(slot: str, inputs: Any, build: Callable[[], bytes]) -> bytes:
    """What `build` returns, reused while `inputs` (plain data) stay equal."""
    home = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(home):
        home = os.path.expanduser(os.path.join("~", ".cache"))
    if not os.path.isabs(home):  # The user has no home folder.
        return build()
    identity = os.fsencode(f"{PACKAGE}\n{sys.version}\n{slot}")
    path = os.path.join(home, "spade-logic", f"{zlib.crc32(identity):08x}")
    product = _read(path, (identity, inputs))
    if product is None:
        product = build()
        with suppress(OSError):
            _write(path, marshal.dumps(((identity, inputs), product)))
    return product


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4)


def _read(path: str, key: object) -> bytes | None:
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as stream:
        # Entries hold code, so another user's are never trusted.
        if sys.platform != "win32" and os.fstat(stream.fileno()).st_uid != os.geteuid():
            return None
        checksum, body = stream.read(4), stream.read()
        if checksum == _checksum(body):
            stored_key, product = marshal.loads(body)
            return bytes(product) if stored_key == key else None
    return None


def _write(path: str, body: bytes) -> None:
    from spade_logic.support.files import exclusively, replacing

    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with exclusively(path), replacing(path) as draft, open(draft, "wb") as stream:
        os.chmod(draft, 0o600)
        stream.write(_checksum(body) + body)
