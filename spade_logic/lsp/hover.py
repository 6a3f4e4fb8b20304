"""What to say about the text under the pointer."""

from lsprotocol import types

from spade_logic.checking.project import Project
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.values import in_order
from spade_logic.documents.outline import Node
from spade_logic.lsp.layout import block_types, spot_at, text_at, value_at
from spade_logic.lsp.session import Checked
from spade_logic.lsp.type_descriptions import as_text, port_line, ports, signature


def hover(checked: Checked, offset: int, markdown: bool) -> types.Hover | None:
    root, project = checked.page.source.outline, checked.project
    spot = spot_at(root, offset)
    if spot is None or project is None:
        return None
    type_name = text_at(root, *spot.path[:2], "name")
    lines = []
    match spot.path:
        case ("blocks", int(), "id" | "name"):
            lines = signature(project, type_name)
        case ("blocks", int(), "args", str(name)) if spot.is_key:
            port = ports(project, type_name, "args").get(name)
            lines = [port_line(port)] if port else []
        case ("blocks", int(position), "inputs", int(index), *_):
            lines = _wires(checked.subject, position, index) if checked.subject else []
            source = _source_signature(checked, project, value_at(root, *spot.path[:4]))
            lines += ["", *source] if lines and source else source
    if not lines:
        return None
    return types.Hover(as_text(lines, markdown), checked.page.range(spot.node.start, spot.node.end))


def _wires(subject: PipelineSubject, position: int, index: int) -> list[str]:
    model, block = subject.model, subject.name("position", position)
    lines = []
    for _, turn, _, _, source, output, _, taken in in_order(
        model.matching("takes", {0: position, 3: index})
    ):
        line = f"{subject.name('id', source)}.{output} -> {block}.{taken}"
        lost = model.matching("replaced", {0: position, 1: turn})
        lines.append(f"{line}, until another reference takes that input" if lost else line)
    for *_, source, output, _ in in_order(model.matching("unplaced", {0: position, 2: index})):
        lines.append(f"{subject.name('id', source)}.{output} feeds no input of {block}")
    return lines or [f"This reference feeds no input of {block}"]


def _source_signature(checked: Checked, project: Project, reference: Node | None) -> list[str]:
    target = (text_at(reference, "block") or reference.text) if reference else ""
    written = checked.subject.name("block", checked.subject.uuid(target)) if checked.subject else ""
    return signature(project, block_types(checked.page.source.outline).get(written or target, ""))
