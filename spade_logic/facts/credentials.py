"""What rules may know of credentials, which themselves never become facts."""

import re
from functools import cache
from typing import Any, Protocol

from spade_logic.datalog.language.values import Rows
from spade_logic.documents import credentials
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.scalars import Hidden
from spade_logic.facts.names import BlockNames
from spade_logic.facts.table import FactTable


class _Blocks(Protocol):
    @property
    def pipeline(self) -> Pipeline: ...
    @property
    def names(self) -> BlockNames: ...


CREDENTIAL_FACTS = fact = FactTable[_Blocks]()


@fact
def secret_trait(blocks: _Blocks) -> Rows:
    traits = cache(_traits)  # Many blocks name the same few secrets.
    return [
        (blocks.names.at[at], name, trait, amount)
        for at, name, value in blocks.pipeline.secrets
        for trait, amount in traits(_written(name, value))
    ]


def _written(name: str, value: str) -> str:
    """In {db:VALUE}, the value is part of the key."""
    if isinstance(value, Hidden):
        return value.original
    return re.sub(r"^[\w./-]+[:= ]", "", name.original) if isinstance(name, Hidden) else value


def _traits(value: str) -> list[tuple[str, int]]:
    return [
        ("length", len(value)),
        ("longest word", max(map(len, re.split(r"[\W_]", value)))),
        ("digits", len(re.findall(r"\d", value))),
        ("switches", len(re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])", value))),
        ("symbols", len(re.findall(r"[^\w./-]", value))),
    ]


@fact
def url_password(blocks: _Blocks) -> Rows:
    pipeline = blocks.pipeline
    if not pipeline.hides_credentials:
        return []
    return [
        (blocks.names.at[at], name)
        for at, args in pipeline.args.items()
        for name, value in args.items()
        if _holds_password(value)
    ]


def _holds_password(value: Any) -> bool:
    waiting, seen = [value], set()
    for part in waiting:
        if isinstance(part, str):
            if f":{credentials.MASK}" in part and "://" in part:
                return True
        elif id(part) not in seen:
            seen.add(id(part))
            waiting += [*part, *part.values()] if isinstance(part, dict) else part
    return False
