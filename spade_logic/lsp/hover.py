"""What to say about the text under the pointer."""

from operator import itemgetter

from lsprotocol import types

from spade_logic.authoring.block_types import known_type
from spade_logic.checking.subject import PipelineSubject
from spade_logic.datalog.language.values import Value
from spade_logic.lsp.cursor import spot_at, text_at
from spade_logic.lsp.pages import as_markup
from spade_logic.lsp.session import Checked
from spade_logic.querying.carried import Carried
from spade_logic.rulebook import interface

_MOST_COLUMNS = 60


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
        case ("blocks", int(position), "inputs", int(index), *_) if checked.subject:
            lines = _wires(checked.subject, position, index)
    span = checked.page.range(spot.node.start, spot.node.end)
    return types.Hover(as_markup(lines, markdown), span) if lines else None


def _wires(subject: PipelineSubject, position: int, index: int) -> list[str]:
    """Where each output of a reference goes and what it carries, then the source's signature."""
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
        lines += [f"  {each}" for each in Carried(subject).phrases(source, output, _MOST_COLUMNS)]
    lines = lines or [f"This reference feeds no input of {name}"]
    for _, type_name in model.matching(interface.HAS_TYPE, {0: source}):
        known = known_type(subject.project, str(type_name))
        lines += ["", *known.lines()] if known else []
    return lines
