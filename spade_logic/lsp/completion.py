"""Completion: the keys, block types, ids, ports and values that may be written at the cursor."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import takewhile

from lsprotocol import types

from spade_logic.authoring.adding import block_entries, free_code, references, skeleton
from spade_logic.authoring.block_types import BlockType, known_type, port_type
from spade_logic.authoring.fitting import Fits, Wire, outputs_of
from spade_logic.checking.loading import STRING, load_pipeline
from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.documents import recognition
from spade_logic.documents.edits import Splice
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.manifest import Port
from spade_logic.documents.outline import Node
from spade_logic.documents.reader import read_document
from spade_logic.documents.scalars import spelled
from spade_logic.documents.source import Source
from spade_logic.documents.uuids import NIL
from spade_logic.documents.writer import Scalar, Writer
from spade_logic.lsp.cursor import Mended, block_lines, spot_at, word_at
from spade_logic.lsp.pages import Page, as_markup
from spade_logic.querying.graph import Carried
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError
from spade_logic.support.text import Edit, printable, quote

Kind = types.CompletionItemKind
Items = Iterator[types.CompletionItem]

_PIPELINE_KEYS = ("name", "version", "description", "blocks")
_BLOCK_KEYS = ("id", "name", "inputs", "args", "version", "secrets")
_REFERENCE_KEYS = ("block", "output", "as")
_HERE = "@_the_block_at_the_cursor"
# With more blocks than this, the editor is told to ask again as the user types.
_MOST_IDS = 200


def skeleton_for_blank(page: Page, offset: int) -> types.CompletionItem | None:
    """The start of a pipeline, in a file that has only comments and the word being typed."""
    source, word = page.source, word_at(page.source, offset)
    is_blank = re.fullmatch(
        r"(?:\s|#.*|---)*+", source.text[: word.start] + source.text[word.end :]
    )
    is_yaml = recognition.is_yaml(source.path) and not recognition.in_blocks_folder(source.path)
    if not is_blank or source.position(word.start)[1] > 1 or not (is_yaml or source.path == STRING):
        return None
    lines = Writer(source).lines(skeleton(source.path if is_yaml else "untitled"), "")
    edit = page.edit(Edit(word.start, word.end, source.line_end.join([*lines, "blocks:", "  - "])))
    return types.CompletionItem("pipeline", kind=Kind.Snippet, detail="for Spade", text_edit=edit)


class Completer:
    """The completions at one cursor. Without a project, those that need a manifest are left out."""

    def __init__(self, page: Page, project: Project | None, offset: int, markdown: bool) -> None:
        self._page, self._project, self._markdown = page, project, markdown
        self._word = word = word_at(page.source, offset)
        self._end = word.end + (len(word.quote) if word.closed else 0)
        self._lines = block_lines(page.source.text, offset)
        self._mended = Mended(page.source, word, self._lines)
        self._root = self._mended.source.outline
        self._spot = spot_at(self._root, self._mended.cursor)
        self._is_incomplete = False

    def completions(self) -> types.CompletionList:
        items = list(self._items())
        return types.CompletionList(is_incomplete=self._is_incomplete, items=items)

    def _items(self) -> Items:
        spot, block, word = self._spot, self._block, self._word
        if not spot:
            return
        is_whole = self._mended.original(spot.node.start) == word.start - len(word.quote)
        if block and spot.path[2:3] == ("args",) and len(spot.path) == 4 and not spot.is_key:
            yield from self._columns(block, str(spot.path[3]), is_whole)
        if not is_whole:
            return  # The cursor is inside some longer text.
        if spot.is_key and len(spot.path) == 1:
            yield from self._keys(self._root, _PIPELINE_KEYS)
        if block is None:
            return
        own = self._type(block.text_at("name"))
        match spot.path[2:], spot.is_key:
            case (), False if not self._word.quote:
                yield from self._whole_blocks(block)
            case (str(),), True:
                yield from self._keys(block, _BLOCK_KEYS)
            case ("name",), False:
                yield from self._types(block)
            case ("inputs", int()) | ("inputs", int(), "block"), False:
                yield from self._ids(block, own)
            case ("inputs", int(index), str()), True if entry := block.value("inputs", index):
                yield from self._keys(entry, _REFERENCE_KEYS)
            case ("inputs", int(index), "output"), False:
                yield from (self._port(port) for port in self._outputs(block, index).values())
            case ("inputs", int(index), "as"), False if own:
                yield from self._inputs(block, own, index)
            case ("args", str()), True if own:
                for name in _missing_args(block, own):
                    colon = self._colon()
                    yield self._port(own.args[name], colon and colon + own.facts(name).default_text)
            case ("args", str(name)), False if own and name in own.args:
                yield from self._values(own, own.args[name])

    def _keys(self, mapping: Node, keys: Iterable[str]) -> Items:
        for key in keys:
            if not mapping.inherited(key):
                yield self._item(key, Kind.Property, "", self._colon())

    def _whole_blocks(self, place: Node) -> Items:
        """A block of each type, fed by the block above it where that fits."""
        subject, writer = self._rest, Writer(self._mended.source)
        indent = " " * (self._page.source.position(self._word.start)[1] - 1)
        for target, wires in self._types_after(self._ids_above()[-1:]):
            chosen = [wire for wire in wires if wire.chosen]
            inputs = references(subject, target, chosen) if subject else []
            args = _defaults(target, target.args)
            entries = block_entries(free_code(target.name, self._others), target, args, inputs)
            lines = [writer.inline(entries)] if place.in_flow else writer.lines(entries, indent)
            text = self._page.source.line_end.join(lines).lstrip(" ")
            yield self._type_item(target, wires, text)

    def _types(self, block: Node) -> Items:
        """Accepting a type also adds the args that it needs."""
        listed = [_source_of(each) for each in block.items("inputs")]
        for target, wires in self._types_after(listed or self._ids_above()[-1:]):
            added = self._adding_args(block, target)
            # The protocol forbids an additional edit that touches the main one, so they are joined.
            joined = "".join(edit.text for edit in added if edit.start == self._end)
            item = self._type_item(target, wires, self._spelled(target.name) + joined)
            apart = [self._page.edit(edit) for edit in added if edit.start != self._end]
            item.additional_text_edits = apart or None
            yield item

    def _type_item(self, target: BlockType, wires: list[Wire], text: str) -> types.CompletionItem:
        item = self._item(target.name, Kind.Class, target.manifest.kind, text=text)
        item.documentation = as_markup(target.lines(), self._markdown)
        # After the types that fit come those that start a branch, as they take no input.
        item.sort_text = f"{_rank(wires)}{int(bool(target.inputs))} {target.name}"
        return item

    def _adding_args(self, block: Node, target: BlockType) -> list[Edit]:
        """Edits that add a type's missing args, ahead of any text that may be half typed."""
        missing = _defaults(target, _missing_args(block, target))
        _, args = block.entry("args") or (None, None)
        # Args that come through an alias or a merge belong to other blocks too.
        shared = args.kind == "alias" if args else block.inherited("args")
        if not missing or shared or "name" not in block.entries:
            return []
        writer, original = Writer(self._mended.source, like=block), self._mended.original
        if args is None:
            edits = writer.adding(block, {"args": missing}, list(block.entries).index("name") + 1)
        elif args.kind == "mapping":
            edits = writer.adding(args, missing, 0)
        else:
            edits = writer.filling(block, "args", missing) if args.kind == "scalar" else []
        return [Edit(original(start), original(end), text) for start, end, text in edits]

    def _ids(self, block: Node, own: BlockType | None) -> Items:
        """The ids to refer to. Blocks that fit come first, and among those the nearest."""
        nearest_first = dict.fromkeys([*reversed(self._ids_above()), *self._others])
        left_out, masked = ("", NIL, _HERE, block.text_at("id")), self._page.source.mask.text
        names = [name for name in nearest_first if name not in left_out and masked(name) == name]
        if len(names) > _MOST_IDS:
            self._is_incomplete = True
            typed = self._page.source.text[self._word.start : self._word.end].lstrip("@")
            names = [name for name in names if typed in name][:_MOST_IDS]
        wires = self._wires(names, own) if own else []
        for at, name in enumerate(names):
            item = self._item(name, Kind.Reference, masked(self._others[name]))
            item.sort_text = f"{_rank([wire for wire in wires if wire.source == name])}{at:04}"
            yield item

    def _outputs(self, block: Node, index: int) -> dict[str, Port]:
        source = self._type(self._others.get(block.text_at("inputs", index, "block"), ""))
        return source.outputs if source else {}

    def _inputs(self, block: Node, own: BlockType, index: int) -> Items:
        """The inputs that `as` may name: those that fit the named output, or else any output."""
        outputs = self._outputs(block, index)
        named = outputs.get(block.text_at("inputs", index, "output"))
        offered = {named.name: named} if named else outputs
        wires = self._wires([block.text_at("inputs", index, "block")], own)
        for port in dict.fromkeys(
            port for each in offered.values() for port in own.accepting(each)
        ):
            item = self._port(port)
            feeding = [wire for wire in wires if wire.input == port.name and wire.output in offered]
            item.sort_text = f"{_rank(feeding)} {port.name}"
            yield item

    def _values(self, own: BlockType, port: Port) -> Items:
        known = own.facts(port.name)
        choices = ["true", "false"] if port.type == "boolean" else known.choices
        values = [known.default] if known.default else []
        values += [Scalar(choice, port.type) for choice in choices]
        for order, value in enumerate(dict.fromkeys(values)):
            is_text = value.kind == "string"
            if is_text or not self._word.quote:
                detail = "default" if value == known.default else port.type
                item = self._item(
                    value.text, Kind.EnumMember, detail, text="" if is_text else value.text
                )
                item.sort_text = f"{order:04}"
                yield item

    def _columns(self, block: Node, arg: str, is_whole: bool) -> Items:
        """The known columns of the block's sources, also inside a list, JSON or SQL."""
        rest, own = self._rest, self._type(block.text_at("name"))
        if not (
            rest and own and rest.model.matching(interface.READS_COLUMNS, {0: own.name, 1: arg})
        ):
            return
        carried, sources = Carried(rest), dict[str, str]()
        for reference in block.items("inputs"):
            source, named = _source_of(reference), reference.text_at("output")
            for output in [named] if named else [port.name for port in outputs_of(rest, source)]:
                sources = dict.fromkeys(carried.columns(source, output), source) | sources
        # If the quote is closed later on the line, the name is part of a longer text.
        mark, after = self._word.quote, self._page.source.text[self._end :].partition("\n")[0]
        goes_on = mark and not self._word.closed and after.count(mark) % 2
        for name, source in sources.items():
            text = name if goes_on else "" if is_whole else name + mark
            yield self._item(name, Kind.Field, f"column of {source}", text=text)

    # ---- What fits ----

    @cached_property
    def _block(self) -> Node | None:
        """The block at the cursor."""
        path = self._spot.path if self._spot else ()
        return self._root.value(*path[:2]) if path[:1] == ("blocks",) and path[1:] else None

    @cached_property
    def _rest(self) -> PipelineSubject | None:
        """The pipeline with a placeholder for the block at the cursor, if it then loads."""
        assert self._block is not None
        source, start = self._page.source if self._lines else self._mended.source, self._block.start
        end = self._lines.stop if self._lines else self._block.end
        placeholder = Edit(
            start, start + len(source.text[start:end].rstrip()), f'{{id: "{_HERE}"}}'
        )
        text = Splice([placeholder]).on(source.text)
        return _loaded(self._project, source.path, text) if self._project else None

    @cached_property
    def _others(self) -> dict[str, str]:
        """The type of each id in file order, with _HERE for the block at the cursor."""
        if self._rest:
            return {name: type_name for _, name, type_name in self._rest.pipeline.blocks}
        whole = Mended(self._page.source, self._word)
        others = {}
        for each in whole.source.outline.items("blocks"):
            is_here = each.start <= whole.cursor <= each.end
            others[_HERE if is_here else each.text_at("id")] = each.text_at("name")
        return others

    def _type(self, name: str) -> BlockType | None:
        return known_type(self._project, name) if self._project else None

    def _ids_above(self) -> list[str]:
        return [name for name in takewhile(_HERE.__ne__, self._others) if name not in ("", NIL)]

    def _wires(self, sources: list[str], own: BlockType) -> list[Wire]:
        rest = self._rest
        return _fits(rest, tuple(sources), (own.name,)).wires(own) if rest else []

    def _types_after(self, sources: list[str]) -> Iterator[tuple[BlockType, list[Wire]]]:
        """Every type, with the ways in which these sources can feed it."""
        names = self._project.catalog.everything if self._project else {}
        fits = self._rest and _fits(self._rest, tuple(sources), tuple(names))
        for target in filter(None, map(self._type, names)):
            yield target, fits.wires(target) if fits else []

    # ---- Items ----

    def _port(self, port: Port, suffix: str = "") -> types.CompletionItem:
        item = self._item(port.name, Kind.Field, port_type(port), suffix)
        if port.description:
            item.documentation = as_markup(port.description.splitlines(), self._markdown)
        return item

    def _colon(self) -> str:
        return "" if self._page.source.text.startswith(":", self._end) else ": "

    def _spelled(self, name: str) -> str:
        """A name as YAML. A quote that is already typed is left out, or editors filter by it."""
        mark = self._word.quote
        inner = name.replace("'", "''") if mark == "'" else quote(name)[1:-1]
        return inner + mark if mark else spelled(name)

    def _item(
        self, name: str, kind: Kind, detail: str, suffix: str = "", text: str = ""
    ) -> types.CompletionItem:
        """An item labelled `name`. Accepting it writes `text`, or else the name and `suffix`."""
        text = text or self._spelled(name) + suffix
        return types.CompletionItem(
            label=printable(name) or '""',
            kind=kind,
            detail=printable(detail),
            filter_text=name,
            text_edit=self._page.edit(Edit(self._word.start, self._end, text)),
            insert_text_mode=types.InsertTextMode.AsIs if "\n" in text else None,
        )


@lru_cache(maxsize=1)  # While one block is typed, the rest stays the same.
def _loaded(project: Project, path: str, text: str) -> PipelineSubject | None:
    try:
        document = read_document(Source.of_text(path, text))
        return load_pipeline(project, document, Lockfile(Source(path, b"")))
    except InputError:
        return None


@lru_cache(maxsize=1)
def _fits(rest: PipelineSubject, sources: tuple[str, ...], names: tuple[str, ...]) -> Fits:
    return Fits(rest.project, rest, sources, names)


def _source_of(reference: Node) -> str:
    return reference.text_at("block") or reference.text


def _defaults(target: BlockType, args: Iterable[str]) -> dict[str, Scalar]:
    """The default of each arg. One with no default is left empty, for the user to fill in."""
    return {name: target.facts(name).default or Scalar("", "null") for name in args}


def _missing_args(block: Node, target: BlockType) -> list[str]:
    return [name for name in target.args if not block.definition(("args", name))]


def _rank(wires: list[Wire]) -> int:
    """For sorting: 0 if a wire has its input's declared format, 1 if it merely fits, else 2."""
    return min((int(not wire.exact) for wire in wires), default=2)
