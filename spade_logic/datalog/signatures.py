"""Signatures: numbers that are equal for two keys, such as blocks, if their input rows are equal.

`passes/sharing.py` chooses which rows count, and `engines/representatives.py` uses the numbers.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

from spade_logic.datalog.graphs import node_in
from spade_logic.datalog.language.values import Rows


class Reading(NamedTuple):
    """Some columns of a relation, in the rows of a key or in those of the key's neighbours."""

    of_neighbour: bool
    relation: str
    columns: tuple[int, ...]
    link: tuple[str, int] | None
    """The relation and column that name a key's neighbours, if they play a part."""
    by_file: bool = False
    """Whether rows start with a file column. A key is then a pair: a file and a name in it."""


class Sharing(NamedTuple):
    """A group of relations that are solved once for each signature."""

    readings: tuple[Reading, ...]
    relations: tuple[str, ...]
    """The relations whose rows for a key follow from the readings."""
    copied: frozenset[str]
    """The relations whose rows name no neighbour, and so can be copied from key to key."""


Signatures = dict[Any, int]
"""Keys with the same number have the same rows, but for the names of their neighbours."""


class Signer:
    """Works out the signatures of one model's keys."""

    def __init__(self) -> None:
        self._fresh = count().__next__
        self._made: dict[tuple[Reading, ...], Signatures] = {(): {}}

    def signatures(self, model: Mapping[str, Rows], readings: tuple[Reading, ...]) -> Signatures:
        """Each key's signature. The longest prefix of the readings that is known is reused."""
        if len(readings) > 1:
            self.signatures(model, readings[:1])
        done = len(readings)
        while readings[:done] not in self._made:
            done -= 1
        if done < len(readings):
            signatures = self._made[readings[:done]].copy()
            for reading in readings[done:]:
                if model[reading.relation]:
                    self._extend(model, signatures, reading)
            self._made[readings] = signatures
        return self._made[readings]

    def _extend(self, model: Mapping[str, Rows], signatures: Signatures, reading: Reading) -> None:
        """Add one reading to the signatures, by hash-consing.

        Each row gives its key a new number, which stands for the old number and the row's values.
        The iterators are lazy, so each row sees the number that its key's previous row set.
        """
        of_neighbour, relation, columns, link, by_file = reading
        rows = model[link[0] if link else relation]
        keys = list(map(node_in(by_file, by_file), rows))
        content: list[Iterator[object]] = [map(signatures.get, keys)]
        if link and of_neighbour:
            theirs = self.signatures(model, (reading._replace(of_neighbour=False, link=None),))
            content.append(map(theirs.get, map(node_in(link[1], by_file), rows)))
        else:
            content += [map(itemgetter(at), rows) for at in columns]
        if link and not of_neighbour:
            # In place of a neighbour's name goes the key's number when it first named it.
            # That shows whether two rows name the same neighbour.
            first_named: dict[object, int | None] = {}
            pairs = zip(keys, map(itemgetter(link[1]), rows), strict=True)
            content.append(map(first_named.setdefault, pairs, map(signatures.get, keys)))
        numbering: dict[object, int] = defaultdict(self._fresh)
        numbers = map(numbering.__getitem__, zip(*content, strict=True))
        signatures.update(zip(keys, numbers, strict=True))
