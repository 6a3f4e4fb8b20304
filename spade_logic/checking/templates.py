"""Fills in the template of a message or a hint."""

from collections.abc import Sequence

from spade_logic.checking.subject import PipelineSubject, Subject, Values
from spade_logic.datalog.language.values import Value
from spade_logic.documents.scalars import spelled
from spade_logic.rulebook import interface
from spade_logic.rulebook.definitions import Columns, Template
from spade_logic.support.text import quote

_LONGEST_LIST = 20


def fill(
    template: Template,
    rows: Sequence[Values],
    kinds: Columns,
    subject: Subject,
    exact: bool = False,
) -> str:
    """The template's text. A field takes its value from the first row, and a list from all rows.

    With `exact`, blocks appear as UUIDs, as in Spade's messages.
    """
    parts, first = [], rows[0]
    for literal, name, style in template:
        parts.append(literal)
        if not name:
            continue
        kind, value = kinds.get(name, ""), first[name]
        if not style:
            parts.append(_name(subject, kind, value))
        elif style == "q":
            parts.append(quote(_name(subject, kind, value)))
        elif style == "yaml":
            parts.append(spelled(_name(subject, kind, value)))
        elif style == "type":
            block = subject.block(kind, value)
            parts.append(str(shown(subject, block[2])) if block else "unknown type")
        elif style == "id":
            text = _identified(subject, kind, value, exact)
            parts.append(text.removeprefix("block ") if literal.endswith("block ") else text)
        elif style == "source":
            owner = next(first[column] for column in first if kinds.get(column) == "block")
            sources = subject.model.matching(interface.REFERENCE, {0: owner, 1: value})
            named = (_identified(subject, "block", row[2], exact) for row in sources)
            parts.append(next(named, "no block"))
        else:
            parts.append(_listed(style, name, rows, kinds, subject))
    return "".join(parts)


def shown(subject: Subject, value: Value) -> Value:
    """A value of one of the subject's rows, with any credential in it masked."""
    return subject.source.mask.value(value) if isinstance(subject, PipelineSubject) else value


def _name(subject: Subject, kind: str, value: Value) -> str:
    name = subject.name(kind, value)
    return name if kind in ("index", "position") else str(shown(subject, name))


def columns_read(template: Template, kinds: Columns) -> set[str]:
    """The columns on which a template's text depends. `source` and `loop` read other ones too."""
    if any(style == "source" or style.startswith("loop(") for _, _, style in template):
        return set(kinds)
    return {name for _, name, _ in template}


def _identified(subject: Subject, kind: str, value: Value, exact: bool) -> str:
    """A block's UUID if `exact`, else its name."""
    block = subject.block(kind, value)
    if exact or value == "":
        return str(shown(subject, subject.uuid(block[1] if block else str(value))))
    return _name(subject, kind, value)


def _listed(style: str, name: str, rows: Sequence[Values], kinds: Columns, subject: Subject) -> str:
    def names(column: str) -> list[str]:
        kind = kinds.get(column, "")
        return [_name(subject, kind, row[column]) for row in rows]

    if style == "words":
        return " ".join(names(name))
    if style == "list":
        return _abridged(list(dict.fromkeys(names(name))), ", ")
    sources, targets = map(names, style.removeprefix("loop(").removesuffix(")").split())
    return _abridged(_loop(list(zip(sources, targets, strict=True)), names(name)[0]), " -> ")


def _abridged(items: list[str], separator: str) -> str:
    if len(items) > _LONGEST_LIST:
        left_out = f"({len(items) - _LONGEST_LIST + 1:,} more)"
        items = [*items[: _LONGEST_LIST - 3], left_out, *items[-2:]]
    return separator.join(items)


def _loop(edges: list[tuple[str, str]], start: str) -> list[str]:
    """The shortest cycle through `start` along these edges."""
    from spade_logic.datalog.proofs.lookups import Walk

    onward: dict[Value, list[Value]] = {}
    for source, target in edges:
        onward.setdefault(source, []).append(target)
    return [str(node) for node in Walk(start, lambda node: onward.get(node, [])).path_to(start)]
