"""A trial: some fixes are made in memory, and the result is checked for harm."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property

from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.findings import Finding, Fix
from spade_logic.checking.hits import Hit, hits_of
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.datalog.language.values import Row
from spade_logic.documents.comments import comments, outline_near
from spade_logic.documents.edits import Splice
from spade_logic.documents.lockfile import Lockfile
from spade_logic.documents.lockfile_text import rebinding
from spade_logic.fixing.meaning import changed_blocks
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError, LimitError, Place


class Kind(Enum):
    """The kinds of fix. Each has its own conditions to pass, so they are tried apart, in order."""

    SAFE = auto()
    REVEALING = auto()
    """A guess at a key or a block's type. It may uncover faults that the rules could not see."""
    GUESS = auto()


class Regions:
    """A pipeline cut into regions, by which faults and comments are compared across a fix.

    Region N runs from the start of block N to the next block. Region 0 comes before the blocks.
    """

    def __init__(self, subject: PipelineSubject, starts: Sequence[int]) -> None:
        self.subject = subject
        self.starts = starts

    def of(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def of_place(self, place: Place) -> int:
        source = self.subject.source
        return self.of(source.offset(place.line, place.column)) if place.path == source.path else 0

    @cached_property
    def faults(self) -> Counter[tuple[int, str]]:
        """How many hits each rule has in each region, even if they are hidden or silenced."""
        hits = hits_of(self.subject)
        return Counter((self.of_place(hit.place(self.subject)), hit.rule.name) for hit in hits)

    def comments(self, regions: Container[int]) -> Counter[tuple[int, str]]:
        source = self.subject.source
        marks = {m.start() for m in re.finditer("#", source.text) if self.of(m.start()) in regions}
        found = comments(source, outline_near(self.subject.pipeline, marks)) if marks else ()
        return Counter((self.of(at), text) for at, text in found if at in marks)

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


class Offer:
    """A fix, the finding that it is for, and the regions that either of them lies in."""

    def __init__(self, fix: Fix, finding: Finding, regions: Regions) -> None:
        self.fix = fix
        self.finding = finding
        self.kind = Kind.SAFE if fix.safe else Kind.REVEALING if fix.reveals else Kind.GUESS
        """It starts as the rule states it. A trial may demote a safe fix to a guess."""
        self.finding_region = regions.of_place(finding.place)
        self.regions = {self.finding_region, *(regions.of(edit.start) for edit in fix.edits)}


class Harm(Enum):
    MEANING = auto()
    """A value or the wiring changed. Only a guess may do that."""
    DAMAGE = auto()
    """A comment is lost, or the file no longer loads."""
    FAULT = auto()
    """A finding stayed, or a new one came. The cause may be in a block that this one refers to."""


class Trial:
    """Makes some fixes of one kind, which do not overlap, in memory and checks the result."""

    verdict: Verdict

    def __init__(self, baseline: Regions, offers: Sequence[Offer]) -> None:
        self.offers = offers
        self.by_region: dict[int, list[Offer]] = {}
        for offer in offers:
            for region in offer.regions:
                self.by_region.setdefault(region, []).append(offer)
        self.splice = Splice(edit for offer in offers for edit in offer.fix.edits)
        self.source = self.splice.applied(baseline.subject.source)
        self._baseline = baseline
        self._kind = offers[0].kind
        self.renames = dict(pair for offer in offers for pair in offer.fix.renames)
        try:
            self.harm = dict(self._harm())
            """The harm in each region. Region -1 stands for an unknown place."""
        except (InputError, LimitError):
            self.harm = {-1: Harm.DAMAGE}

    def _harm(self) -> Iterator[tuple[int, Harm]]:
        baseline, before = self._baseline, self._baseline.subject
        moved = rebinding(before.lockfile, self.renames)
        lockfile = Lockfile(moved.after) if moved.changes else before.lockfile
        self.verdict = check_pipeline(before.project, self.source, lockfile=lockfile)
        after, failure = self.verdict.subject, self.verdict.failure
        starts = [self.splice.moved(at) for at in baseline.starts]
        if failure or not isinstance(after, PipelineSubject):
            at = failure and failure.place
            region = bisect_right(starts, self.source.offset(at.line, at.column)) if at else -1
            yield region, Harm.DAMAGE
            return
        regions = Regions(after, starts)
        if self._kind is Kind.SAFE:
            yield from ((at, Harm.MEANING) for at in changed_blocks(before, after, self.renames))
        # Each fix must end its own finding, so that counts against the baseline too.
        faults = Counter((offer.finding_region, offer.finding.rule) for offer in self.offers)
        for hit in self.verdict.every_hit:
            region = regions.of_place(hit.place(after))
            if self._kind is Kind.SAFE or not self._was_uncovered(region, hit, after):
                faults[region, hit.rule.name] += 1
        yield from ((region, Harm.FAULT) for region, _ in faults - baseline.faults)
        lost = baseline.comments(self.by_region) - regions.comments(self.by_region)
        yield from ((region, Harm.DAMAGE) for region, _ in lost)

    def _was_uncovered(self, region: int, hit: Hit, after: PipelineSubject) -> bool:
        """Whether a guess only brought to light a fault that the rules could not see."""
        here = self.by_region.get(region, [])
        mended = [each.finding.readable for each in here if each.finding.rule == hit.rule.name]
        if mended and hit.key in self._shown and hit.message(after, exact=False) in mended:
            return False  # The very finding that the guess was for is still there.
        if self._kind is Kind.REVEALING:
            # Nothing under a misspelt key is read, and nothing is known of a misspelt type.
            around = (0, region, *self._baseline.sources.get(region, ()))
            return any(at in self.by_region for at in around)
        book = after.project.book
        if not any("spade" in book.rules[each.finding.rule].groups for each in here):
            return False
        # The guess mended one of Spade's errors, so a warning is an improvement. A wiring error may
        # also have been there before, since wiring stops at its first failure.
        is_wiring = after.model.matching(interface.LOOKS_FOR, {0: "wiring", 1: hit.form.relation})
        if hit.rule.level == "error" and not is_wiring:
            return False
        if any(hint.remedy and hint.remedy.safe for hint in book.hints[hit.form.relation]):
            return True  # The next pass mends it.
        place, source = hit.place(after), after.source
        start = source.offset(place.line, place.column)
        end = source.offset(place.end_line, place.end_column)
        # A finding about the text that the guess wrote is the guess's own fault.
        written = (self.splice.written(edit) for each in here for edit in each.fix.edits)
        return not any(first <= start and end <= last for first, last in written)

    @cached_property
    def _shown(self) -> set[Row]:
        return {hit.key for hit in self.verdict.hits}
