"""The name that a misspelling most likely stands for."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from operator import itemgetter

_backward: Callable[[str], str] = itemgetter(slice(None, None, -1))
_NEIGHBOURS = 12
_ALL_COMPARED = 200
_WORD = r"\d+|[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[A-Z]"
_NUMBER_OR_NEGATION = r"(?:^-)?\d+(?:\.\d+)*|^[!~]"


class Names:
    """An index of the names that a word may stand for. A search hardly slows as they grow."""

    def __init__(self, names: Iterable[str]) -> None:
        self._all = set(names)
        self._forward = sorted(self._all)

    def nearest(self, word: str) -> list[str]:
        """The names at the least edit distance from the word, the closest in length first."""
        import rapidfuzz

        # An @ or a collection's prefix, which many names share, earns no further edits.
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
            (edits, abs(len(name) - len(word)), name)
            for name, edits, _ in close
            if name != word and (edits < len(bare) or edits < len(_bare(name)))
        ] or [
            (allowed + 1, abs(len(name) - len(word)), name)
            for name in names
            if name != word and _one_holds_the_other(bare, _bare(name))
        ]
        scores = sorted(set(scores))
        return [name for edits, _, name in scores if edits == scores[0][0]]

    def _shortlist(self, word: str) -> list[str]:
        if len(self._forward) <= _ALL_COMPARED:
            return self._forward
        # One typo leaves the start or the end of a name intact, so look where either would sort,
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


def _bare(name: str) -> str:
    return name.lower().lstrip("@")


def _one_holds_the_other(one: str, other: str) -> bool:
    return (one in other and len(one) >= 3) or (other in one and len(other) >= 3)


def _around(ordered: list[str], at: int) -> list[str]:
    return ordered[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]


def is_misspelling(written: str, meant: str) -> bool:
    """Whether two names have the same words and numbers, but for case, punctuation and typos.

    This is stricter than `Names.nearest`: `no_overwrite` is near `overwrite`, and means otherwise.
    """
    if re.findall(_NUMBER_OR_NEGATION, written) != re.findall(_NUMBER_OR_NEGATION, meant):
        return False
    ours, theirs = ([w.lower() for w in re.findall(_WORD, name)] for name in (written, meant))
    if "".join(ours) == "".join(theirs):
        return bool(ours)
    if written.lower() != written:  # Odd capitals need not start words.
        ours = ours if len(ours) == len(theirs) else re.findall(_WORD, written.lower())
    return len(ours) == len(theirs) and all(map(_is_typo_of, ours, theirs))


def _is_typo_of(word: str, meant: str) -> bool:
    from rapidfuzz.distance import OSA

    edits, shorter, longer = OSA.distance(word, meant), *sorted((word, meant), key=len)
    if edits != 1:
        # Opposites tend to differ at the start, as increase and decrease do.
        return not edits or (edits == 2 and len(longer) >= 8 and word[:2] == meant[:2])
    changed = [pair for pair in zip(word, meant, strict=False) if pair[0] != pair[1]]
    if len(word) == len(meant) and len(changed) == 1:
        # One letter can carry the meaning, as in xres, minx and gte.
        return len(word) > 2 and word[0] == meant[0] and not set(changed[0]) <= set("xyz")
    return len(longer) > 2 or len(shorter) == 2


def did_you_mean(word: str, names: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no name is near."""
    near = Names(names).nearest(word)
    return f"; did you mean {near[0]}?" if near else ""
