"""Turns a rule's `fix:` or `guess:` into edits of the text. Everything around them stays."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from spade_logic.checking.findings import Fix
from spade_logic.checking.subject import PipelineSubject, Values, steps
from spade_logic.documents.mentions import Mentions
from spade_logic.documents.outline import Node
from spade_logic.documents.writer import Entries, Scalar, Writer
from spade_logic.rulebook.definitions import Columns, Remedy
from spade_logic.support.text import Edit, quote

Path = tuple[str | int, ...]
_REFERENCE_KEYS = ("block", "output", "as")


class Editor:
    """Works out the fixes for one pipeline.

    A method returns no edits if it cannot make its change, as where an alias shares the value. The
    whole fix is then dropped.
    """

    def __init__(self, subject: PipelineSubject) -> None:
        self._subject = subject
        self._source = subject.source
        self._writer = Writer(subject.source)
        self._mentions = Mentions(subject.pipeline)

    def fix(self, title: str, remedy: Remedy, rows: Sequence[Values], kinds: Columns) -> Fix | None:
        """One fix that carries out the remedy for every row."""
        fix = self._fix(Fix(title, remedy.safe, ()), remedy, rows, kinds)
        # Edits reach programs and editors, so they must not repeat a credential.
        if fix and any(self._source.mask.text(edit.text) != edit.text for edit in fix.edits):
            return None
        return fix

    def _fix(self, fix: Fix, remedy: Remedy, rows: Sequence[Values], kinds: Columns) -> Fix | None:
        def texts(row: Values, names: Sequence[str]) -> list[str]:
            return [self._subject.name(kinds[name], row[name]) for name in names]

        if remedy.action == "rename":
            pairs = (texts(row, (remedy.at.root, *remedy.values)) for row in rows)
            names = {pair[0]: pair[1] for pair in pairs}
            # Respelling a code that is no block's id would only hide that it leads nowhere.
            edits = self._mentions.renaming(names) if self._mentions.are_ids(names) else []
            return _whole(fix._replace(renames=tuple(names.items())), [edits])
        if remedy.at.root == "span":
            spans = {steps(remedy.at, row): texts(row, remedy.values) for row in rows}
            parts = [self._in_span(span, _scalar(remedy, given)) for span, given in spans.items()]
            return _whole(fix, parts)
        wanted: dict[Path, list[list[str]]] = {}
        for row in rows:
            address = self._subject.address(remedy.at, row, kinds)
            if address is None or address[0] is not self._source:
                return None
            wanted.setdefault(tuple(address[1]), []).append(texts(row, remedy.values))
        if remedy.action == "refer":
            parts = [self._referring(path, given) for path, given in wanted.items()]
            return _whole(fix._replace(paths=tuple(wanted)), parts)
        if any(len(given) > 1 for given in wanted.values()):
            return None
        values = {path: _scalar(remedy, given) for path, [given] in wanted.items()}
        if remedy.at.key:
            return self._renaming_keys(fix, values)
        retypes = any(path[::2] == ("blocks", "name") for path in values)
        return _whole(fix._replace(paths=tuple(values), reveals=retypes), self._setting(values))

    def _renaming_keys(self, fix: Fix, values: Mapping[Path, Scalar | None]) -> Fix | None:
        parts, paths = [], list(values)
        for path, value in values.items():
            mapping = self._editable(path[:-1])
            entry = mapping and mapping.entry(path[-1])
            if not mapping or not entry or (value and value.text in mapping.entries):
                return None
            parts.append(self._replacing(entry[0], value))
            paths += [(*path[:-1], value.text)] if value else []
        return _whole(fix._replace(paths=tuple(paths), reveals=True), parts)

    def _setting(self, values: Mapping[Path, Scalar | None]) -> list[list[Edit]]:
        """The edits that write each value at its path. None puts the present value in quotes."""
        parts: list[list[Edit]] = []
        absent: dict[Path, dict[str, Scalar]] = {}
        for path, value in values.items():
            parent = self._editable(path[:-1])
            entry = parent and parent.entry(path[-1])
            if entry:
                parts.append(self._replacing(entry[1], value))
            elif parent and path[-1] == "block" and parent.kind != "mapping":
                parts.append(self._replacing(parent, value))  # A bare reference has no such key.
            elif value and isinstance(path[-1], str):
                absent.setdefault(path[:-1], {})[path[-1]] = value
            else:
                return [[]]
        return parts + [self._adding(path, entries) for path, entries in absent.items()]

    def _adding(self, path: Path, entries: Entries) -> list[Edit]:
        """Add to the mapping at this path, which is made if it is null or absent."""
        node = self._editable(path)
        if node and node.kind == "mapping":
            # A new key would hide one that a merge brings in.
            return [] if any(map(node.inherited, entries)) else self._writer.adding(node, entries)
        if not path or isinstance(path[-1], int):
            return []
        parent = self._editable(path[:-1])
        if parent and path[-1] in parent.entries:
            is_null = node and node.kind == "scalar"
            return self._writer.filling(parent, path[-1], entries) if is_null else []
        return self._adding(path[:-1], {path[-1]: entries})

    def _referring(self, path: Path, references: list[list[str]]) -> list[Edit]:
        """Put these explicit references in place of the one at this path."""
        items, node = self._editable(path[:-1]), self._editable(path)
        if not items or not node or items.kind != "list":
            return []
        wanted = [
            {key: Scalar(text) for key, text in zip(_REFERENCE_KEYS, given, strict=False) if text}
            for given in references
        ]
        if (node.target or node).kind == "scalar":
            return [self._writer.expanding(items, node, wanted)]
        if len(wanted) > 1 or node.kind != "mapping":
            return []
        written = {key: value.text for key, (_, value) in node.entries.items()}
        changed = {(*path, k): new for k, new in wanted[0].items() if written.get(k) != new.text}
        parts = self._setting(changed)
        return [edit for part in parts for edit in part] if all(parts) else []

    def _in_span(self, span: Sequence[str | int], value: Scalar | None) -> list[Edit]:
        start, end = map(int, span[-2:])
        if end not in self._scalars:
            return [Edit(start, end, value.text)] if value and 0 <= start <= end else []
        node = self._scalars[end]
        return self._writing(node, value) if node else []

    def _replacing(self, node: Node, value: Scalar | None) -> list[Edit]:
        if node in self._mentions.aliases or not (value or (node.target or node).kind == "scalar"):
            return []
        before = self._source.text[max(node.start - 80, 0) : node.start]
        if node.start == node.end and not before.rstrip(" ").endswith(":"):  # As in {a, b}.
            return []
        return self._writing(node, value)

    def _writing(self, node: Node, value: Scalar | None) -> list[Edit]:
        text = self._writer.inline(value) if value else quote(node.text)
        if not self._source.mask.covers(node.start, node.end):
            return [self._writer.replacing(node, text)]
        # A value with a credential in it can only be put in quotes.
        marks = [Edit(node.start, node.start, '"'), Edit(node.end, node.end, '"')]
        written = self._source.text[node.start : node.end]
        return marks if f'"{written}"' == text else []

    def _editable(self, path: Path) -> Node | None:
        """The node at this path. None if it is absent, or an alias shares it or a node above it."""
        node, rest = self._source.outline_around(path)
        for step in rest:
            entry = node.entry(step)
            if entry is None or entry[1] in self._mentions.aliases:
                return None
            node = entry[1]
        return node

    @cached_property
    def _scalars(self) -> dict[int, Node | None]:
        """Scalars and aliases by their end offsets. None for one that a comma may have cut."""
        scalars = {}
        for parent in self._source.outline.walk():
            for at, node in enumerate(parent.children):
                if node.kind in ("scalar", "alias") and node.start < node.end:
                    scalars[node.end] = None if self._is_cut(parent, at) else node
        return scalars

    def _is_cut(self, parent: Node, at: int) -> bool:
        """Whether a comma in flow style may have cut this child short, as it does `bbox=1,2`."""
        text, (node, *following) = self._source.text, parent.children[at : at + 3]
        if not parent.flow or not following or text[node.start] in "\"'*":
            return False
        if parent.kind == "list":
            return following[0].start == node.end + 1 and node.text[0] != "@"
        return at % 2 == 1 and ":" not in text[following[0].end : following[-1].start]


def _scalar(remedy: Remedy, given: list[str]) -> Scalar | None:
    if remedy.action == "quote":
        return None
    return Scalar(given[0], "yaml") if remedy.action == "write" else Scalar(*given)


def _whole(fix: Fix, parts: Sequence[Sequence[Edit]]) -> Fix | None:
    """The fix with the edits of all its parts. None if some part has none."""
    edits = sorted((edit for part in parts for edit in part), key=lambda edit: edit[:2])
    return fix._replace(edits=tuple(edits)) if edits and all(parts) else None
