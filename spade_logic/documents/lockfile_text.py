"""A lockfile's content with more bindings. Its other keys and its comments survive."""

import re
from collections.abc import Mapping

from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.scalars import spelled
from spade_logic.documents.source import Source
from spade_logic.support.text import quote

_COMMENT = re.compile(r":?([ \t]+#[^\r\n]*)")


def extended(lockfile: Lockfile, added: Mapping[str, str], name: str, version: str) -> bytes:
    source = lockfile.source
    text, end, root = source.text, source.line_end, source.outline
    comments: dict[str, tuple[str, str]] = {}
    indent = tail = ""
    if not lockfile.root or root.flow:
        lines = re.findall(r"(?m)^#[^\r\n]*", text)
        if not lockfile.root:
            lines += [f"pipeline: {spelled(name)}", f"version: {quote(version)}"]
        lines += [
            f"{spelled(key.text)}: {text[value.start : value.end]}"
            for key, value in root.entries.values()
            if key.text != "bindings"
        ]
        head = end.join([*lines, "bindings:"])
    else:
        indent = source.indent_of(root)
        if "bindings" in root.entries:
            key, value = root.entries["bindings"]
            head = f"{text[: key.end]}:{_comment(source, key.end)}"
            tail = text[_next_line(source, value.end) :]
            previous = key.end
            for code, (written, uuid) in ({} if value.flow else value.entries).items():
                above = text[_next_line(source, previous) : written.start].rstrip(" ?")
                comments[code] = above, _comment(source, uuid.end)
                previous = uuid.end
        else:
            after = _next_line(source, root.end)
            head, tail = f"{text[:after].rstrip()}{end}{indent}bindings:", text[after:]
    entries = []
    for code, bound in sorted({**lockfile.bindings, **added}.items()):
        above, beside = comments.get(code, ("", ""))
        entries.append(f"{above}{indent}    {quote(code)}: {bound}{beside}{end}")
    return source.encode(head + end + "".join(entries) + tail)


def _next_line(source: Source, offset: int) -> int:
    """The start of the line after the one that holds the character before `offset`."""
    line = source.position(offset - 1)[0]
    return source.line_starts[line] if line < len(source.line_starts) else len(source.text)


def _comment(source: Source, offset: int) -> str:
    found = _COMMENT.match(source.text, offset)
    return found[1] if found else ""
