"""What the editor asks about the text at the cursor: hover, definition, references and rename."""

from operator import itemgetter

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_logic.authoring.block_types import known_type
from spade_logic.checking.subject import PipelineSubject
from spade_logic.codes.renaming import renamed
from spade_logic.datalog.language.values import Value
from spade_logic.documents.outline import Node, written_ids
from spade_logic.lsp.cursor import spot_at, text_at
from spade_logic.lsp.pages import Changes, Page, as_markup
from spade_logic.lsp.session import Checked, Session
from spade_logic.querying.graph import Carried
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError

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


def locations(
    checked: Checked, offset: int, ids: bool = True, references: bool = True
) -> list[types.Location]:
    """Where the block at this offset is written as an id or a reference, by code or UUID."""
    page, chosen = checked.page, _mention_at(checked, offset)
    identity = checked.subject.uuid if checked.subject else str
    # Several aliases may lead to one node, and then its first use counts.
    mentions = dict(reversed([*written_ids(page.source.outline, through_aliases=True)]))
    spans = (
        _inside_quotes(page, node)
        for node, is_id in mentions.items()
        if chosen
        and identity(node.text) == identity(chosen.text)
        and (ids if is_id else references)
    )
    return [page.location(*span) for span in sorted(spans)]


class Refusal(JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


def prepare_rename(checked: Checked, offset: int) -> types.PrepareRenamePlaceholder | None:
    page, code = checked.page, _code_at(checked, offset)
    if code is None:
        return None
    return types.PrepareRenamePlaceholder(page.range(*_inside_quotes(page, code)), code.text)


def rename(session: Session, checked: Checked, offset: int, new: str) -> Changes:
    code, subject = _code_at(checked, offset), checked.subject
    if code is None:
        raise Refusal("only a short code can be renamed")
    if subject is None:
        raise Refusal("the pipeline does not load; fix that first, so that no mention is missed")
    try:
        plan = renamed(subject.pipeline, subject.lockfile, code.text, new)
    except InputError as error:
        raise Refusal(error.reason) from None
    return [
        (session.page_of(rewrite.before), splice.edits)
        for rewrite in (plan.pipeline, *plan.lockfiles)
        for splice in rewrite.splices
    ]


def _code_at(checked: Checked, offset: int) -> Node | None:
    node = _mention_at(checked, offset)
    return node if node and node.text.startswith("@") else None


def _mention_at(checked: Checked, offset: int) -> Node | None:
    mentions = written_ids(checked.page.source.outline, through_aliases=True)
    return next(
        (node for node, _ in mentions if node.text and node.start <= offset <= node.end), None
    )


def _inside_quotes(page: Page, node: Node) -> tuple[int, int]:
    quoted = page.source.text[node.start : node.start + 1] in ("'", '"')
    return node.start + quoted, node.end - quoted
