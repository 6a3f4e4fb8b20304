"""What the editor asks about the text at the cursor: hover, definition, references and rename."""

from operator import itemgetter

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_logic.authoring.block_types import known_type
from spade_logic.checking.subject import PipelineSubject
from spade_logic.codes.renaming import renamed
from spade_logic.datalog.language.values import Value
from spade_logic.documents.outline import Node, written_ids
from spade_logic.lsp.cursor import spot_at
from spade_logic.lsp.pages import as_markup
from spade_logic.lsp.session import Checked, Session
from spade_logic.querying.graph import Carried
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError

_MOST_COLUMNS = 60


class Refusal(JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


class Navigator:
    """Answers the requests about one position in an open pipeline."""

    def __init__(self, checked: Checked, position: types.Position) -> None:
        self._page, self._project, self._subject = checked.page, checked.project, checked.subject
        self._offset = checked.page.offset(position)
        self._root = checked.page.source.outline

    def hover(self, markdown: bool) -> types.Hover | None:
        spot = spot_at(self._root, self._offset)
        if spot is None or self._project is None:
            return None
        own = known_type(self._project, self._root.text_at(*spot.path[:2], "name"))
        lines = []
        match spot.path:
            case ("blocks", int(), "id" | "name") if own:
                lines = [*own.lines()]
            case ("blocks", int(), "args", str(name)) if own and name in own.args:
                lines = own.arg_lines(name)
            case ("blocks", int(position), "inputs", int(index), *_) if self._subject:
                lines = _wires(self._subject, position, index)
        span = self._page.range(spot.node.start, spot.node.end)
        return types.Hover(as_markup(lines, markdown), span) if lines else None

    def locations(self, ids: bool = True, references: bool = True) -> list[types.Location]:
        """Where the block at the cursor is written as an id or a reference, by code or UUID."""
        name, identity = self._mention.text, self._subject.uuid if self._subject else str
        # Several aliases may lead to one node, and then its first use counts.
        mentions = dict(reversed([*written_ids(self._root)]))
        return [
            types.Location(self._page.uri, self._inside_quotes(node))
            for node in sorted(mentions, key=lambda node: node.start)
            if name and identity(node.text) == identity(name)
            if (ids if mentions[node] else references)
        ]

    def prepare_rename(self) -> types.PrepareRenamePlaceholder | None:
        code = self._mention
        if not code.text.startswith("@"):
            return None
        return types.PrepareRenamePlaceholder(self._inside_quotes(code), code.text)

    def rename(self, session: Session, new: str) -> types.WorkspaceEdit:
        code, subject = self._mention.text, self._subject
        if not code.startswith("@"):
            raise Refusal("only a short code can be renamed")
        if subject is None:
            raise Refusal(
                "the pipeline does not load; fix that first, so that no mention is missed"
            )
        try:
            plan = renamed(subject.pipeline, subject.lockfile, code, new)
        except InputError as error:
            raise Refusal(error.reason) from None
        return session.workspace_edit((plan.pipeline, *plan.lockfiles), self._page)

    @property
    def _mention(self) -> Node:
        """The id or the reference's target at the cursor, or else an empty node."""
        for node, _ in written_ids(self._root):
            if node.text and node.start <= self._offset <= node.end:
                return node
        return Node("scalar", 0, 0)

    def _inside_quotes(self, node: Node) -> types.Range:
        quoted = self._page.source.text.startswith(("'", '"'), node.start)
        return self._page.range(node.start + quoted, node.end - quoted)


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
