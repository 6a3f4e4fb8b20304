"""The relations, described for people."""

from collections.abc import Iterable

from spade_logic.rulebook.definitions import Relation

HEADINGS = {
    "public": "Public relations",
    "finding": "Findings",
    "input": "Input facts",
    "relation": "Internal relations",
    "bookkeeping": "Bookkeeping",
}


def by_role(relations: Iterable[Relation]) -> dict[str, list[Relation]]:
    """Under their headings, most useful first. Manifests' facts count as public."""
    sections: dict[str, list[Relation]] = {heading: [] for heading in HEADINGS.values()}
    for relation in sorted(relations, key=lambda each: each.name):
        public = relation.name in ("kind", "uses_network")
        sections[HEADINGS["public" if public else relation.role]].append(relation)
    return sections


def describe(relation: Relation) -> str:
    return relation.signature + (f"\n    {relation.meaning}" if relation.meaning else "")


def schema_text(relations: Iterable[Relation], sections: int = len(HEADINGS)) -> str:
    return "\n\n".join(
        "\n".join([f"# {heading}", *map(describe, members)])
        for heading, members in list(by_role(relations).items())[:sections]
    )
