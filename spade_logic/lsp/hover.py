"""What to say about the text under the pointer."""

from operator import itemgetter

from lsprotocol import types

from spade_logic.authoring.block_types import known_type
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.values import Value
from spade_logic.documents.outline import Node
from spade_logic.lsp.layout import block_types, spot_at, text_at, value_at
from spade_logic.lsp.pages import as_markup
from spade_logic.lsp.session import Checked
from spade_logic.rulebook import interface


def hover(checked: Checked, offset: int, markdown: bool) -> types.Hover | None:
    root, project = checked.page.source.outline, checked.project
    spot = spot_at(root, offset)
    if spot is None or project is None:
        return None
    own = known_type(project, text_at(root, *spot.path[:2], "name"))
    lines = []
    match spot.path:
        case ("blocks", int(), "id" | "name") if own:
            lines = [*own.lines()]
        case ("blocks", int(), "args", str(name)) if own and name in own.args:
            lines = own.arg_lines(name)
        case ("blocks", int(position), "inputs", int(index), *_):
            lines = _wires(checked.subject, position, index) if checked.subject else []
            if source := known_type(project, _source_type(checked, value_at(root, *spot.path[:4]))):
                lines += ["", *source.lines()] if lines else source.lines()
    if not lines:
        return None
    return types.Hover(
        as_markup(lines, markdown), checked.page.range(spot.node.start, spot.node.end)
    )


def _wires(subject: PipelineSubject, position: int, index: int) -> list[str]:
    model, block = subject.model, subject.names.at.get(position, "")
    reference: dict[int, Value] = {0: block, 1: index}
    name = subject.name("block", block)
    source = "".join(str(row[2]) for row in model.matching(interface.REFERENCE, reference))
    lines = []
    for _, _, output, turn in sorted(model.matching(interface.TURN, reference), key=itemgetter(3)):
        taken = [row[2] for row in model.matching(interface.TAKES, {0: block, 1: turn})]
        kept = model.matching(interface.FEEDS, {**reference, 2: output})
        until = "" if kept else ", until another reference takes that input"
        wired = f"-> {name}.{taken[0]}{until}" if taken else f"feeds no input of {name}"
        lines.append(f"{source}.{output} {wired}")
    return lines or [f"This reference feeds no input of {name}"]


def _source_type(checked: Checked, reference: Node | None) -> str:
    """The type of the block that a reference names, even in a pipeline that does not load."""
    target = (text_at(reference, "block") or reference.text) if reference else ""
    block = checked.subject and checked.subject.block("block", checked.subject.uuid(target))
    return block[2] if block else block_types(checked.page.source.outline).get(target, "")
