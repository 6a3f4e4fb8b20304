"""A pipeline document, checked for shape only."""

import re
from collections.abc import Iterator
from typing import Any

from spade_logic.documents import limits, short_codes, uuids
from spade_logic.documents.reader import Document, as_list, as_mapping, as_text, wrong_kind
from spade_logic.documents.scalars import kind_of
from spade_logic.documents.source import Path
from spade_logic.support.errors import InputError, Place
from spade_logic.support.text import quote

_USUAL_KEYS = frozenset(("id", "name", "inputs", "args"))


class Pipeline:
    """The blocks, references and args of a pipeline. Positions and indexes count from 1."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.source = source = document.source
        self.writing = document.writing("pipeline")
        if kind_of(document.root) == "null":
            raise source.error("the file is empty; a pipeline has a name and a list of blocks", ())
        self.root = root = as_mapping(source, (), document.root)
        self.name, self.version, _ = (
            as_text(source, (key,), root.get(key)) for key in ("name", "version", "description")
        )
        self.id = self._own_id()
        self._nested_outputs = False
        self.entries: dict[int, dict[str, Any]] = {}
        self.blocks: list[tuple[int, str, str]] = []
        """Position, id and type."""
        self.references: list[tuple[int, int, str, str, str, str]] = []
        """Position, index, target, "bare" or "explicit", output and `as`."""
        self.args: dict[int, dict[str, Any]] = {}
        self.pins: dict[int, str] = {}
        self.secrets: list[tuple[int, str, str]] = []
        """Position, name and value."""
        self._read_blocks(root.get("blocks", []))
        if self._nested_outputs:
            self.writing = document.writing("pipeline", elaborate=True)
        self.types = list({block[2]: None for block in self.blocks})
        """The block types in use, in the order of the file."""
        written = {block[1]: None for block in self.blocks}
        written.update({reference[2]: None for reference in self.references})
        self.codes = [name for name in written if name[:1] == "@"]
        self.uuids = {name: self._uuid(name) for name in written if name[:1] != "@"}

    def mentions(self) -> Iterator[tuple[str, Path]]:
        """Each id and each reference's target, with its path."""
        for position, name, _ in self.blocks:
            yield name, ("blocks", position, "id")
        for position, index, target, form, _, _ in self.references:
            path = ("blocks", position, "inputs", index)
            yield target, (*path, "block") if form == "explicit" else path

    def _own_id(self) -> str:
        own = as_text(self.source, ("id",), self.root.get("id"))
        if kind_of(self.root.get("id")) != "null" and own[:1] != "@":
            try:
                uuids.canonical(own)
            except ValueError:
                reason = f"the pipeline's id {self.source.quoted(own)} is not a UUID"
                raise self.source.error(f"{reason}; give a UUID or omit it", ("id",)) from None
        return own

    def _read_blocks(self, listed: object) -> None:
        source = self.source
        if not isinstance(listed, list):
            raise wrong_kind(source, ("blocks",), listed, "a list")
        self._within(len(listed), limits.BLOCKS, "blocks")
        # The usual shape is tested inline, which spares a large pipeline a call for each field.
        for position, entry in enumerate(listed, 1):
            if type(entry) is not dict:
                as_mapping(source, ("blocks", position), entry)
                continue
            name, type_name = entry.get("id"), entry.get("name")
            inputs, args = entry.get("inputs"), entry.get("args")
            if type(name) is not str:
                name = self._identifier(("blocks", position, "id"), name)
            if type(type_name) is not str:
                type_name = as_text(source, ("blocks", position, "name"), type_name)
            if type(inputs) is not list:
                inputs = as_list(source, ("blocks", position, "inputs"), inputs)
            if type(args) is not dict:
                args = as_mapping(source, ("blocks", position, "args"), args)
            self.entries[position] = entry
            self.args[position] = args
            self.blocks.append((position, name, type_name))
            for index, reference in enumerate(inputs, 1):
                if type(reference) is str:
                    self.references.append((position, index, reference, "bare", "", ""))
                else:
                    self._read_reference(position, index, reference)
            if len(self.references) > limits.REFERENCES:
                self._within(len(self.references), limits.REFERENCES, "references")
            if not _USUAL_KEYS.issuperset(entry):
                self._read_options(position, entry)
        self._within(sum(map(len, self.args.values())) + len(self.secrets), limits.ARGS, "args")

    def _read_reference(self, position: int, index: int, reference: object) -> None:
        path = ("blocks", position, "inputs", index)
        if isinstance(reference, dict):
            target = self._identifier((*path, "block"), reference.get("block"))
            output = as_text(self.source, (*path, "output"), reference.get("output"))
            alias = as_text(self.source, (*path, "as"), reference.get("as"))
            self.references.append((position, index, target, "explicit", output, alias))
        elif kind_of(reference) != "null":
            target = as_text(self.source, path, reference)
            self.references.append((position, index, target, "bare", "", ""))

    def _read_options(self, position: int, entry: dict[str, Any]) -> None:
        source, path = self.source, ("blocks", position)
        pin = as_text(source, (*path, "version"), entry.get("version"))
        if pin:
            self.pins[position] = pin
        outputs = as_list(source, (*path, "outputs"), entry.get("outputs"))
        self._nested_outputs |= not all(isinstance(each, str) for each in outputs)
        for name, value in as_mapping(source, (*path, "secrets"), entry.get("secrets")).items():
            as_text(source, (*path, "secrets", name), value)
            self.secrets.append((position, name, value))
        self._within(len(self.secrets), limits.ARGS, "args")

    def _identifier(self, path: Path, value: object) -> str:
        return uuids.NIL if kind_of(value) == "null" else as_text(self.source, path, value)

    def _uuid(self, written: str) -> str:
        try:
            return uuids.canonical(written)
        except ValueError as error:
            path = next(path for name, path in self.mentions() if name == written)
            stem = "@" + (self.source.mask.text(written).strip().lstrip("@")[:40] or "name")
            code = quote(dict(short_codes.respell([stem], ()))[stem])
            reason = f"{self.source.quoted(written)} is neither a UUID ({error}) nor a short code"
            raise self.source.error(f"{reason}; a short code is written {code}", path) from None

    def _within(self, count: int, limit: int, what: str) -> None:
        if count > limit:
            reason = f"the pipeline is past the limit of {limit:,} {what}"
            raise InputError(reason, Place(self.source.path))


def _members(value: Any) -> Iterator[tuple[str, Any]]:
    """Each member's token in a pointer, and the member."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield str(key).replace("~", "~0").replace("/", "~1"), member
    elif isinstance(value, list):
        yield from ((str(at), member) for at, member in enumerate(value))


def scalars_within(value: Any) -> Iterator[tuple[str, Any]]:
    """The JSON Pointer and the value of each scalar inside a list or a mapping."""
    waiting = [("", value)]
    while waiting:
        pointer, container = waiting.pop()
        for token, member in _members(container):
            if isinstance(member, dict | list):
                waiting.append((f"{pointer}/{token}", member))
            else:
                yield f"{pointer}/{token}", member


def path_within(value: Any, pointer: str) -> Path:
    """The path that a JSON Pointer names inside a value, up to the last step that exists."""
    path: list[str | int] = []
    for token in pointer.split("/")[1:]:
        key = token.replace("~1", "/").replace("~0", "~")
        if isinstance(value, dict) and key in value:
            path.append(key)
            value = value[key]
        elif isinstance(value, list) and re.fullmatch("[0-9]{1,9}", key) and int(key) < len(value):
            path.append(int(key) + 1)
            value = value[int(key)]
        else:
            break
    return tuple(path)
