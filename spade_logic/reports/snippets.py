"""A source line with a stretch of it underlined."""

from spade_logic.documents.source import Source
from spade_logic.support.errors import Place
from spade_logic.support.text import printable, width

_CONTEXT = 60
_LONGEST_UNDERLINE = 80


def underlined(line: str, place: Place) -> tuple[str, str]:
    """The line as it is safe to print, and the carets to print below it."""
    start = place.column - 1
    end = place.end_column - 1 if place.end_line == place.line else len(line)
    end = min(max(end, start + 1), start + _LONGEST_UNDERLINE)
    before = line[:start] if start <= 2 * _CONTEXT else "..." + line[start - _CONTEXT : start]
    after = line[end : end + _CONTEXT] + ("..." if len(line) > end + _CONTEXT else "")
    before, marked, after = (
        printable(part.replace("\t", "    ")) for part in (before, line[start:end], after)
    )
    return before + marked + after, " " * width(before) + "^" * max(1, width(marked))


def without_secrets(source: Source) -> Source:
    """The same text with each value under a `secrets` key starred out."""
    if not source.mentions("secret"):
        return source
    text = list(source.text)
    for start, end in _secret_spans(source):
        text[start:end] = (each if each in "\r\n" else "*" for each in text[start:end])
    return Source.of_text(source.path, "".join(text))


def _secret_spans(source: Source) -> list[tuple[int, int]]:
    nodes = list(source.outline.walk())
    waiting = [
        value
        for node in nodes
        if node.kind == "mapping"
        for key, value in zip(node.children[::2], node.children[1::2], strict=False)
        if key.text.lower().startswith("secret")
    ]
    spans, seen = [], set()
    while waiting:
        node = waiting.pop()
        if node not in seen:
            seen.add(node)
            waiting += node.children[1::2] if node.kind == "mapping" else node.children
            waiting += [node.target] if node.target else []
            spans += [(node.start, node.end)] if node.kind in ("scalar", "alias") else []
    # Where the YAML breaks off, nothing tells a secret from what follows it.
    read = max(node.end for node in nodes if node.kind in ("scalar", "alias")) if nodes[1:] else 0
    opened = [node.start for node in seen if node.end == len(source.text) and node.kind != "scalar"]
    unread = source.text.find("secret", source.line_starts[source.position(read)[0] - 1])
    if source.outline.end == len(source.text) and (opened or unread >= 0):
        spans.append((read if opened else max(read, unread + len("secrets:")), len(source.text)))
    return spans
