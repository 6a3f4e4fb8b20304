"""What the rules know of an arg, for showing to people."""

from typing import NamedTuple

from spade_logic.datalog.engines.model import Model
from spade_logic.datalog.language.values import Row, in_order
from spade_logic.documents.writer import Scalar
from spade_logic.rulebook import interface


class ArgKnowledge(NamedTuple):
    choices: list[str]
    requirements: list[str]
    default: Scalar | None
    default_text: str
    """The default as YAML, or "" if there is none."""

    def lines(self) -> list[str]:
        parts = {
            "one of ": ", ".join(self.choices),
            "must be ": "; ".join(self.requirements),
            "default ": self.default_text,
        }
        return [lead + text for lead, text in parts.items() if text]


def arg_knowledge(types: Model, type_name: str, arg: str) -> ArgKnowledge:
    def rest(relation: str) -> list[Row]:
        return [row[2:] for row in in_order(types.matching(relation, {0: type_name, 1: arg}))]

    defaults = (Scalar(str(value), str(kind)) for kind, value in rest(interface.DEFAULT_VALUE))
    return ArgKnowledge(
        [each for (values,) in rest(interface.CHOICES) for each in str(values).split(", ")],
        [str(phrase) for (phrase,) in rest(interface.REQUIREMENT)],
        next(defaults, None),
        next((str(text) for (text,) in rest(interface.DEFAULT_TEXT)), ""),
    )
