"""Build products that come with the wheel, so that even the first check starts at once."""

import os
import zlib
from collections.abc import Iterable

from spade_logic.support.resources import BUNDLED

FOLDER = "prebuilt"


def prebuilt(name: str, ingredients: Iterable[bytes]) -> bytes | None:
    """The product, unless there is no wheel or the files that it was made from have changed."""
    try:
        with open(os.path.join(BUNDLED, FOLDER, name), "rb", buffering=0) as stream:
            return stream.readall() if stream.read(4) == _stamp(ingredients) else None
    except FileNotFoundError:
        return None


class PrebuiltParts(dict[str, bytes]):
    """Files that belong to a product that was found fit, each read when it is asked for."""

    def __missing__(self, name: str) -> bytes:
        with open(os.path.join(BUNDLED, FOLDER, name), "rb") as stream:
            return stream.read()


def write_prebuilt(folder: str, name: str, ingredients: Iterable[bytes], product: bytes) -> None:
    with open(os.path.join(folder, name), "wb") as stream:
        stream.write(_stamp(ingredients) + product)


def _stamp(ingredients: Iterable[bytes]) -> bytes:
    checksum = 0
    for each in ingredients:
        checksum = zlib.crc32(each, checksum + 1)
    return checksum.to_bytes(4)
