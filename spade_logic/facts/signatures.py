"""A short name for everything that a manifest says about a block's interface."""

import zlib

from spade_logic.documents.manifest import Manifest


def digest(name: str, manifest: Manifest) -> str:
    """Descriptions count, because a block may gain an allowed value and keep its version."""
    parts = [name, manifest.version, manifest.own_version, manifest.kind]
    for ports in manifest.inputs, manifest.outputs:
        parts += ["", *(" ".join(field.split()) for port in ports for field in port)]
    text = "\n".join(parts).encode(errors="replace")
    return f"{zlib.crc32(text):08x}"
