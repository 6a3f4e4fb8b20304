"""The name that a misspelling most likely stands for."""

from bisect import bisect_left
from collections.abc import Iterable

_NEIGHBOURS = 12
_ALL_COMPARED = 200


class Names:
    """Candidates, searched in time that hardly grows with their number."""

    def __init__(self, names: Iterable[str]) -> None:
        self._forward = sorted(set(names))
        self._backward = sorted(name[::-1] for name in self._forward)

    def nearest(self, word: str) -> str | None:
        from rapidfuzz.distance import OSA

        folded = word.lower()
        # A sigil or a collection's prefix that both share is no evidence of likeness.
        allowed = max(1, min(3, len(word.rpartition(".")[2].lstrip("@")) // 3))
        best: tuple[int, int, str] | None = None
        for name in self._shortlist(word):
            other = name.lower()
            distance = OSA.distance(folded, other, score_cutoff=allowed + 1)
            shorter, longer = sorted((folded.lstrip("@"), other.lstrip("@")), key=len)
            if distance > allowed:
                if len(shorter) < 3 or shorter not in longer:
                    continue
                distance = allowed + 1
            elif distance >= len(longer):
                continue
            score = (distance, abs(len(name) - len(word)), name)
            if name != word and (best is None or score < best):
                best = score
        return best[2] if best else None

    def _shortlist(self, word: str) -> Iterable[str]:
        if len(self._forward) <= _ALL_COMPARED:
            return self._forward
        # A slip leaves the start or the end of a name intact, so look where either would sort,
        # and at what one dropped or swapped letter would give.
        shortlist = set(_around(self._forward, word))
        shortlist.update(name[::-1] for name in _around(self._backward, word[::-1]))
        for at in range(min(len(word), 64)):
            rest = word[at + 1 :]
            for repaired in word[:at] + rest, word[:at] + rest[:1] + word[at] + rest[1:]:
                found = bisect_left(self._forward, repaired)
                if self._forward[found : found + 1] == [repaired]:
                    shortlist.add(repaired)
        return shortlist


def _around(ordered: list[str], word: str) -> list[str]:
    at = bisect_left(ordered, word)
    return ordered[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]


def did_you_mean(word: str, names: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no name is near."""
    near = Names(names).nearest(word)
    return f"; did you mean {near}?" if near else ""
