"""Telling pipelines and manifests, however broken, from the other YAML in a repository."""

import os
import re
from typing import Any

from spade_logic.documents.lockfile import SUFFIX, lockfile_path
from spade_logic.documents.reader import Document, read_document
from spade_logic.documents.source import Source
from spade_logic.support.errors import InputError

YAML_SUFFIXES = (".yaml", ".yml")
_PIPELINE_KEYS = frozenset(("id", "name", "version", "description", "blocks"))
_BLOCK_KEYS = frozenset(("id", "name", "inputs", "args", "version", "outputs", "secrets"))
_SIGNS_OF_CODE = ("Cargo.toml", "go.mod", "pyproject.toml", "package.json", "R", "src")
_UUID = r"[0-9a-fA-F]{8}-?(?:[0-9a-fA-F]{4}-?){3}[0-9a-fA-F]{12}"
_BLOCK_TYPE = r"[A-Za-z][\w-]*\.[A-Za-z][\w.-]*"


def is_yaml(path: str) -> bool:
    """Whether the name is that of a YAML file other than a lockfile."""
    return path.lower().endswith(YAML_SUFFIXES) and not path.endswith(SUFFIX)


def is_pipeline(root: object) -> bool:
    """Whether a parsed document is meant as a pipeline, even if it says `steps:` for `blocks:`."""
    if not isinstance(root, dict):
        return False
    if "blocks" not in root:
        return any(_is_surely_block(entry) for each in root.values() for entry in _mappings(each))
    blocks = root["blocks"]
    entries = _mappings([blocks, *blocks.values()] if isinstance(blocks, dict) else blocks)
    if any(map(_may_be_block, entries)):
        return True
    if entries and isinstance(blocks, list):
        return False
    return all(key in _PIPELINE_KEYS or key.startswith("x-") for key in root)


def _mappings(listed: object) -> list[dict[str, Any]]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _is_surely_block(entry: dict[str, Any]) -> bool:
    name = entry.get("id")
    if not isinstance(name, str) or not isinstance(entry.get("name"), str):
        return False
    typed = re.fullmatch(_UUID, name) and re.fullmatch(_BLOCK_TYPE, entry["name"])
    return name[:1] == "@" or bool(typed) or {"inputs", "args"} <= entry.keys()


def _may_be_block(entry: dict[str, Any]) -> bool:
    """Whether an item of `blocks` may be Spade's, and not that of a CI service or a chat app."""
    name, type_name = entry.get("id"), entry.get("name")
    has_id = isinstance(name, str) and re.search(_UUID, name) and "type" not in entry
    has_type = isinstance(type_name, str) and re.fullmatch(_BLOCK_TYPE, type_name)
    return bool(
        entry.keys() <= _BLOCK_KEYS
        or (isinstance(name, str) and name[:1] == "@")
        or has_id
        or (has_type and not entry.keys().isdisjoint(("id", "inputs", "args")))
    )


def is_manifest(source: Source, document: Document | None = None) -> bool:
    """Whether a file is meant as a block's manifest, though it may be unfinished or not parse."""
    try:
        root = (document or read_document(source)).root
    except InputError:
        has_id = re.search(rf"""(?m)^\{{?id:[ \t]*["']?{_BLOCK_TYPE}""", source.text)
        has_ports = _has_key(source, "(?:inputs|outputs)")
        return bool(has_id or has_ports) and not resembles_pipeline(source)
    if not isinstance(root, dict) or "blocks" in root:
        return False
    has_id = re.fullmatch(_BLOCK_TYPE, str(root.get("id")))
    return bool(has_id or "inputs" in root or "outputs" in root)


def resembles_pipeline(source: Source) -> bool:
    """Whether text that does not parse is meant as a pipeline."""
    if re.search(r"""\bid["']?:[ \t]*["']?@""", source.text):
        return True
    if _has_key(source, "blocks") and not is_template(source):
        return True
    has_ids = re.search(rf"""\bid["']?:[ \t]*["']?{_UUID}""", source.text)
    return bool(has_ids) and source.mentions("blocks")


def is_template(source: Source) -> bool:
    """Whether the file looks like a Helm or Jinja template, which is YAML only once filled in."""
    return source.mentions("{{") or source.mentions("{%")


def _has_key(source: Source, key: str) -> bool:
    """Whether the key starts a line, or an entry in flow style."""
    return bool(re.search(rf"""(?m)(?:^|[{{,]\s*)["']?{key}["']?[ \t]*:""", source.text))


def has_lockfile(path: str) -> bool:
    try:
        return Source.read_regular(lockfile_path(path)).mentions("bindings")
    except InputError:
        return False


def pipelines_of(lockfile: str) -> list[str]:
    stem = lockfile.removesuffix(SUFFIX)
    found = [stem + suffix for suffix in YAML_SUFFIXES if os.path.isfile(stem + suffix)]
    return found or [*filter(os.path.isfile, [stem + ".json"])]


def is_collection(folder: str) -> bool:
    """Whether its blocks/ folder holds a manifest."""
    try:
        paths = [entry.path for entry in os.scandir(os.path.join(folder, "blocks"))]
        files = (path for path in sorted(paths) if is_yaml(path) and os.path.isfile(path))
        return any(is_manifest(Source.read(path)) for path in files)
    except (OSError, InputError):
        return False


def has_code(collection: str) -> bool:
    return any(os.path.exists(os.path.join(collection, name)) for name in _SIGNS_OF_CODE)


def in_blocks_folder(path: str) -> bool:
    return os.path.basename(os.path.dirname(os.path.abspath(path))) == "blocks"
