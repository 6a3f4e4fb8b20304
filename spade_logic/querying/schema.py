"""The relations, described for people."""

from collections.abc import Iterable

from spade_logic.rulebook.definitions import Relation

HEADINGS = {
    "public": "Public relations",
    "finding": "Findings",
    "input": "Input facts",
    "open": "Open tables",
    "relation": "Internal relations",
    "bookkeeping": "Bookkeeping",
}


def is_public(relation: Relation) -> bool:
    """Two facts from manifests count too."""
    return relation.role == "public" or relation.name in ("kind", "uses_network")


def by_role(relations: Iterable[Relation]) -> dict[str, list[Relation]]:
    """Under their headings, most useful first."""
    sections: dict[str, list[Relation]] = {heading: [] for heading in HEADINGS.values()}
    for relation in sorted(relations, key=lambda each: each.name):
        sections[HEADINGS["public" if is_public(relation) else relation.role]].append(relation)
    return sections


def describe(relation: Relation) -> str:
    return relation.signature + (f"\n    {relation.meaning}" if relation.meaning else "")


def schema_text(relations: Iterable[Relation], sections: int = len(HEADINGS)) -> str:
    return "\n\n".join(
        "\n".join([f"# {heading}", *map(describe, members)])
        for heading, members in list(by_role(relations).items())[:sections]
    )
