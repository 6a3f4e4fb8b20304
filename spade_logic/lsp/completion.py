"""What may be written at the cursor."""

from collections.abc import Iterable, Iterator

from lsprotocol import types

from spade_logic.checking.arg_knowledge import arg_knowledge
from spade_logic.checking.project import Project
from spade_logic.documents.edits import Edit
from spade_logic.documents.manifest import Port
from spade_logic.documents.outline import Node
from spade_logic.documents.scalars import spelled
from spade_logic.documents.writer import Scalar
from spade_logic.lsp.half_typed import Mended, word_at
from spade_logic.lsp.layout import block_types, spot_at, text_at, value_at
from spade_logic.lsp.pages import Page
from spade_logic.lsp.required_args import UNSET, adding_args
from spade_logic.lsp.type_descriptions import as_text, port_type, ports, signature
from spade_logic.rulebook import interface
from spade_logic.support.text import printable, quote

Kind = types.CompletionItemKind
Items = Iterator[types.CompletionItem]


class Completer:
    def __init__(self, page: Page, project: Project | None, offset: int, markdown: bool) -> None:
        self._page, self._project, self._markdown = page, project, markdown
        self._word = word_at(page.source, offset)
        self._mended = Mended(page.source, self._word)
        self._root = self._mended.source.outline

    def items(self) -> Items:
        spot = spot_at(self._root, self._mended.cursor)
        block = spot and value_at(self._root, *spot.path[:2])
        if spot is None or block is None or spot.path[:1] != ("blocks",):
            return
        if self._mended.original(spot.node.start) != self._word.start - len(self._word.quote):
            return  # The cursor is inside some longer text.
        project, type_name = self._project, text_at(block, "name")
        match spot.path[2:], spot.is_key:
            case ("inputs", int()) | ("inputs", int(), "block"), False:
                yield from self._ids(text_at(block, "id"))
            case ("name",), False if project:
                yield from self._types(project, block)
            case ("inputs", int(index), "output"), False if project:
                yield from self._ports(self._outputs(project, block, index).values(), Kind.Field)
            case ("inputs", int(index), "as"), False if project:
                yield from self._ports(self._fitting(project, block, index), Kind.Field)
            case ("args", str()), True if project:
                needed = ports(project, type_name, "args").values()
                missing = [port for port in needed if not block.definition(("args", port.name))]
                yield from self._args(project, type_name, missing)
            case ("args", str(name)), False if project:
                port = ports(project, type_name, "args").get(name)
                yield from self._values(project, type_name, port) if port else ()

    def _ids(self, own: str) -> Items:
        for name, type_name in block_types(self._root).items():
            if name != own:
                yield self._item(name, Kind.Reference, type_name)

    def _types(self, project: Project, block: Node) -> Items:
        for name in project.catalog.everything:
            needed = {
                arg: arg_knowledge(project.all_types, name, arg).default or UNSET
                for arg in ports(project, name, "args")
            }
            added = adding_args(self._mended, block, needed)
            # An additional edit may not touch the main one.
            joined = "".join(edit.text for edit in added if edit.start == self._end_of_value)
            item = self._item(name, Kind.Class, project.catalog.everything[name].kind, joined)
            item.documentation = as_text(signature(project, name), self._markdown)
            apart = (edit for edit in added if edit.start != self._end_of_value)
            item.additional_text_edits = [*map(self._page.edit, apart)] or None
            yield item

    def _args(self, project: Project, type_name: str, missing: list[Port]) -> Items:
        for port in missing:
            known, colon = arg_knowledge(project.all_types, type_name, port.name), self._colon()
            yield from self._ports([port], Kind.Property, colon and colon + known.default_text)

    def _values(self, project: Project, type_name: str, port: Port) -> Items:
        known = arg_knowledge(project.all_types, type_name, port.name)
        choices = ["true", "false"] if port.type == "boolean" else known.choices
        values = [known.default] if known.default else []
        values += [Scalar(choice, port.type) for choice in choices]
        for order, value in enumerate(dict.fromkeys(values)):
            is_text = value.kind == "string"
            if is_text or not self._word.quote:
                detail = "default" if value == known.default else port.type
                item = self._item(value.text, Kind.EnumMember, detail, raw=not is_text)
                item.sort_text = f"{order:04}"
                yield item

    def _outputs(self, project: Project, block: Node, index: int) -> dict[str, Port]:
        source = text_at(block, "inputs", index, "block")
        return ports(project, block_types(self._root).get(source, ""), "outputs")

    def _fitting(self, project: Project, block: Node, index: int) -> list[Port]:
        """Until the reference names its output, an input may fit any of them."""
        outputs, type_name = self._outputs(project, block, index), text_at(block, "name")
        named = outputs.get(text_at(block, "inputs", index, "output"))
        fitting = {
            row[1]
            for output in ([named] if named else outputs.values())
            for row in project.all_types.matching(interface.ACCEPTS, {0: type_name, 2: output.type})
        }
        manifest = project.catalog.everything.get(type_name)
        return [port for port in manifest.inputs if port.name in fitting] if manifest else []

    def _ports(self, offered: Iterable[Port], kind: Kind, suffix: str = "") -> Items:
        for port in offered:
            item = self._item(port.name, kind, port_type(port), suffix)
            if port.description:
                item.documentation = as_text(port.description.splitlines(), self._markdown)
            yield item

    @property
    def _end_of_value(self) -> int:
        return self._word.end + (len(self._word.quote) if self._word.closed else 0)

    def _colon(self) -> str:
        return "" if self._page.source.text.startswith(":", self._end_of_value) else ": "

    def _item(
        self, name: str, kind: Kind, detail: str, suffix: str = "", raw: bool = False
    ) -> types.CompletionItem:
        """The opening quote stays as typed, so that editors filter by the name alone."""
        word = self._word
        inner = name.replace("'", "''") if word.quote == "'" else quote(name)[1:-1]
        text = inner + word.quote if word.quote else name if raw else spelled(name)
        edit = self._page.edit(Edit(word.start, self._end_of_value, text + suffix))
        return types.CompletionItem(
            label=printable(name) or '""',
            kind=kind,
            detail=printable(detail),
            filter_text=name,
            text_edit=edit,
            insert_text_mode=types.InsertTextMode.AsIs if "\n" in suffix else None,
        )
