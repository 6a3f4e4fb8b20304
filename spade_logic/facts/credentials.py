"""The facts by which rules recognise a credential that is written in the file."""

import re
from functools import cache
from typing import Any

from spade_logic.datalog.language.values import Rows
from spade_logic.facts import FactTable
from spade_logic.facts.loaded import LoadedPipeline

CREDENTIAL_FACTS = fact = FactTable[LoadedPipeline]()


@fact
def secret_trait(loaded: LoadedPipeline) -> Rows:
    traits = cache(_traits)  # Many blocks name the same few secrets.
    return [
        (loaded.names.at[at], name, trait, amount)
        for at, name, value in loaded.pipeline.secrets
        for trait, amount in traits(_written(name, value))
    ]


def _written(name: str, value: str) -> str:
    """The secret's text. YAML reads {db:VALUE}, without a space, as one key with no value."""
    return value or re.sub(r"^[\w./-]+(?:[:= ]|$)", "", name)


def _traits(value: str) -> list[tuple[str, int]]:
    return [
        ("length", len(value)),
        ("longest word", max(map(len, re.split(r"[\W_]", value)))),
        ("digits", len(re.findall(r"\d", value))),
        ("switches", len(re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])", value))),
        ("symbols", len(re.findall(r"[^\w./-]", value))),
    ]


@fact
def url_password(loaded: LoadedPipeline) -> Rows:
    pipeline = loaded.pipeline
    if not re.search(r"/[^\s/:]*:", pipeline.source.text):  # Few files have any //user: to look at.
        return []
    return [
        (loaded.names.at[at], name)
        for at, args in pipeline.args.items()
        for name, value in args.items()
        if _holds_password(value)
    ]


def _holds_password(value: Any) -> bool:
    from spade_logic.support.credentials import url_passwords

    waiting, seen = [value], set()
    for part in waiting:
        if isinstance(part, str):
            if "://" in part and url_passwords(part):
                return True
        elif id(part) not in seen:
            seen.add(id(part))
            waiting += [*part, *part.values()] if isinstance(part, dict) else part
    return False
