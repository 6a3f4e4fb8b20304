"""A pipeline as it is before any fix, to compare trials with."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from spade_logic.checking.findings import Finding, Fix
from spade_logic.checking.hits import Hit, hits_of
from spade_logic.checking.subject import PipelineSubject
from spade_logic.documents.comments import comments
from spade_logic.support.errors import Place


class Sort(Enum):
    """Each sort is held to its own standard, so they are tried apart, and in this order."""

    SAFE = auto()
    REVEALING = auto()
    """A guess at a key or a type, after which the rules get to read more."""
    GUESS = auto()


class Offer:
    """A fix, the finding that it is for, and the regions that either of them lies in."""

    def __init__(self, fix: Fix, finding: Finding, regions: "Regions") -> None:
        self.fix = fix
        self.finding = finding
        self.sort = Sort.SAFE if fix.safe else Sort.REVEALING if fix.reveals else Sort.GUESS
        """A trial can show that a safe fix is only a guess."""
        self.home = regions.of_place(finding.place)
        self.regions = {self.home, *(regions.of(edit.start) for edit in fix.edits)}


class Regions(NamedTuple):
    """Region N runs from the start of block N to the next block. All else is region 0."""

    subject: PipelineSubject
    starts: Sequence[int]

    def of(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def of_place(self, place: Place) -> int:
        source = self.subject.source
        return self.of(source.offset(place.line, place.column)) if place.path == source.path else 0

    def hits(self) -> Iterator[tuple[int, Hit]]:
        """Hidden and silenced ones too: they are faults all the same."""
        for hit in hits_of(self.subject):
            yield self._of_hit(hit), hit

    def _of_hit(self, hit: Hit) -> int:
        """Most paths name their block, which saves finding their place."""
        subject, at = self.subject, hit.form.at
        match at and subject.address(at, hit.rows[0], hit.form.columns):
            case subject.source, ("blocks", int(block), *_) if 0 < block <= len(self.starts):
                return block
        return self.of_place(hit.place(subject))

    def may_have_comments(self, region: int) -> bool:
        start, end, *_ = *self.starts[region - 1 : region + 1], None, None
        return not region or "#" in self.subject.source.text[start:end]

    def comments(self) -> Counter[tuple[int, str]]:
        return Counter((self.of(at), text) for at, text in comments(self.subject.source))


class Baseline:
    def __init__(self, subject: PipelineSubject) -> None:
        self.subject = subject
        self.regions = Regions(subject, subject.source.block_starts())

    @cached_property
    def faults(self) -> Counter[tuple[int, str]]:
        """How many findings each rule has in each region."""
        return Counter((region, hit.rule.name) for region, hit in self.regions.hits())

    @cached_property
    def comments(self) -> Counter[tuple[int, str]]:
        return self.regions.comments()

    @cached_property
    def sources(self) -> dict[int, set[int]]:
        """The regions of the blocks that each block refers to."""
        pipeline = self.subject.pipeline
        positions = {name: position for position, name, _ in pipeline.blocks}
        sources: dict[int, set[int]] = {}
        for position, _, target, *_ in pipeline.references:
            if target in positions:
                sources.setdefault(position, set()).add(positions[target])
        return sources
