"""libyaml's events for a source, with unquoted short codes let through."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

import yaml

from spade_logic.documents import limits
from spade_logic.documents.source_text import SourceText
from spade_logic.support.errors import InputError, UsageError
from spade_logic.support.text import quote

Result = TypeVar("Result")
Events = Iterator[Any]
TOO_DEEP = f"nesting is past the limit of {limits.NESTING} levels"
RESOLVE_CONFLICT = "resolve the merge conflict in the file"
_STRAY_CHARACTER = "found character that cannot start any token"


def consume_events(source: SourceText, consume: Callable[[Events], Result]) -> Result:
    """Run `consume` over the events; it is started again if the file has an unquoted @."""
    try:
        try:
            return consume(_events(source.data))
        except yaml.MarkedYAMLError as error:
            if error.problem != _STRAY_CHARACTER or _character_at(source, error) != "@":
                raise
        return consume(_events_allowing_at(source))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(source, error) from None
    except yaml.reader.ReaderError as error:
        raise _unreadable(source, error) from None


def breaks_at_once(text: str) -> bool:
    """Whether text that starts with a document marker has a fault in the two tokens after it."""
    try:
        list(islice(yaml.scan(text.encode(), yaml.CBaseLoader), 4))
    except yaml.YAMLError:
        return True
    return False


def _events(data: bytes) -> Events:
    if not yaml.__with_libyaml__:
        remedy = "install libyaml, then run pip install --force-reinstall --no-cache-dir PyYAML"
        raise UsageError(f"this PyYAML was built without libyaml, which reads the files; {remedy}")
    return islice(iter(yaml.CBaseLoader(data).get_event, None), limits.YAML_EVENTS)


def _events_allowing_at(source: SourceText) -> Events:
    # YAML reserves @, so swap it for one character that the file lacks. Offsets stay the same.
    text, lowered = source.text, source.text.lower()
    unused = (chr(code) for code in range(0xF0000, 0xF0040) if f"{code:x}" not in lowered)
    stand_in = next((each for each in unused if each not in text), "@")
    # Bytes that did not decode go to libyaml as they are, and it refuses them with their place.
    data = (
        source.data.replace(b"@", b"_")
        if source.undecodable
        else text.replace("@", stand_in).encode()
    )
    for event in _events(data):
        if type(event) is yaml.ScalarEvent:
            event.value = event.value.replace(stand_in, "@")
        yield event


def _character_at(source: SourceText, error: yaml.MarkedYAMLError) -> str:
    at = error.problem_mark.index if error.problem_mark else 0
    return source.text[at : at + 1]


def _syntax_error(source: SourceText, error: yaml.MarkedYAMLError) -> InputError:
    at = error.problem_mark.index if error.problem_mark else 0
    reason = f"{error.problem}"
    if "nesting depth" in reason:  # The scanner reads ahead, and can meet its own limit first.
        return InputError(TOO_DEEP, source.span(at, at + 1))
    if error.context_mark and error.context_mark.index != at:
        reason += f" {error.context} from line {source.position(error.context_mark.index)[0]}"
    if "\n<<<<<<< " in "\n" + source.text:
        remedy = RESOLVE_CONFLICT
    elif source.text.lstrip().startswith("```"):
        remedy = "remove the Markdown fence (```) around the text"
    elif "\u00a0" in source.text:
        line = source.position(source.text.index("\u00a0"))[0]
        remedy = f"line {line} has a no-break space, which YAML does not take for a space"
    elif _character_at(source, error) == "\t" or "tab" in reason:
        remedy = "indent with spaces, not tabs"
    elif error.problem == _STRAY_CHARACTER:
        remedy = f"quote a value that starts with {quote(_character_at(source, error))}"
    elif "unexpected ':'" in reason:
        remedy = "put a space after the colon, or quote the text if the colon is part of it"
    elif "unknown escape" in reason and source.text[at : at + 2] == "\\'":
        remedy = "remove the backslash: ' needs none inside double quotes"
    elif "unknown escape" in reason:
        remedy = "double the backslash, or use single quotes"
    elif "Unicode character escape" in reason:
        remedy = "write the character itself, not a pair of \\u escapes"
    elif "quoted scalar" in f"{error.context}":
        remedy = "close the quote, and double each backslash inside double quotes"
    else:
        remedy = 'check the indentation, quotes and brackets, and quote any value with ": " in it'
    return InputError(f"invalid YAML: {reason}; {remedy}", source.span(at, at + 1))


def _unreadable(source: SourceText, error: yaml.reader.ReaderError) -> InputError:
    at = len(source.decode(source.data[: error.position]))
    remedy = "save the file as UTF-8 text, without control characters"
    return InputError(f"not readable as text: {error.reason}; {remedy}", source.span(at, at + 1))
