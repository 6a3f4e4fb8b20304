"""The name that a misspelling most likely stands for."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

_NEIGHBOURS = 12
_ALL_COMPARED = 200


class Names:
    """Candidates, searched in time that hardly grows with their number."""

    def __init__(self, names: Iterable[str]) -> None:
        self._all = set(names)
        self._forward = sorted(self._all)

    def nearest(self, word: str) -> str | None:
        import rapidfuzz

        # A sigil or a collection's prefix that both share is no evidence of likeness.
        allowed = max(1, min(3, len(word.rpartition(".")[2].lstrip("@")) // 3))
        names, bare = self._shortlist(word), _bare(word)
        close = rapidfuzz.process.extract_iter(
            word,
            names,
            scorer=rapidfuzz.distance.OSA.distance,
            processor=str.lower,
            score_cutoff=allowed,
        )
        scores = [
            (slips, abs(len(name) - len(word)), name)
            for name, slips, _ in close
            if name != word and (slips < len(bare) or slips < len(_bare(name)))
        ] or [
            (allowed + 1, abs(len(name) - len(word)), name)
            for name in names
            if name != word and _one_holds_the_other(bare, _bare(name))
        ]
        return min(scores)[2] if scores else None

    def _shortlist(self, word: str) -> list[str]:
        if len(self._forward) <= _ALL_COMPARED:
            return self._forward
        # A slip leaves the start or the end of a name intact, so look where either would sort,
        # and at what one dropped or swapped letter would give.
        by_ending = self._by_ending
        shortlist = _around(self._forward, bisect_left(self._forward, word))
        shortlist += _around(by_ending, bisect_left(by_ending, _backward(word), key=_backward))
        for at in range(min(len(word), 64)):
            start, rest = word[:at], word[at + 1 :]
            for repaired in start + rest, start + rest[:1] + word[at] + rest[1:]:
                if repaired in self._all:
                    shortlist.append(repaired)
        return shortlist

    @cached_property
    def _by_ending(self) -> list[str]:
        return sorted(self._forward, key=_backward)


def _backward(name: str) -> str:
    return name[::-1]


def _bare(name: str) -> str:
    return name.lower().lstrip("@")


def _one_holds_the_other(one: str, other: str) -> bool:
    return (one in other and len(one) >= 3) or (other in one and len(other) >= 3)


def _around(ordered: list[str], at: int) -> list[str]:
    return ordered[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]


def did_you_mean(word: str, names: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no name is near."""
    near = Names(names).nearest(word)
    return f"; did you mean {near}?" if near else ""
