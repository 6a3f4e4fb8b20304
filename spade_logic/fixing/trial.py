"""Making some fixes in memory, and checking the result for harm."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property

from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.hits import Hit
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.datalog.language.values import Row
from spade_logic.documents.edits import Splice
from spade_logic.documents.lockfile_text import rebinding_edits, rebound
from spade_logic.fixing.baseline import Baseline, Offer, Regions, Sort
from spade_logic.fixing.meaning import changed_blocks
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError, LimitError


class Harm(Enum):
    MEANING = auto()
    """A value or the wiring changed. Only a guess may do that."""
    DAMAGE = auto()
    """A comment is lost, or the file no longer loads."""
    FAULT = auto()
    """A finding stayed, or a new one came. The cause may be in a block that this one refers to."""


class Trial:
    """The offers do not touch each other, and are of one sort."""

    verdict: Verdict
    lockfile_splice: Splice

    def __init__(self, baseline: Baseline, offers: Sequence[Offer]) -> None:
        self.offers = offers
        self.by_region: dict[int, list[Offer]] = {}
        for offer in offers:
            for region in offer.regions:
                self.by_region.setdefault(region, []).append(offer)
        self.splice = Splice(edit for offer in offers for edit in offer.fix.edits)
        self.source = self.splice.applied(baseline.subject.source)
        self._baseline = baseline
        self._sort = offers[0].sort
        self._renames = dict(pair for offer in offers for pair in offer.fix.renames)
        try:
            self.harm = dict(self._harm())
            """By region; -1 where it cannot be placed. Of two kinds, the worse comes later."""
        except (InputError, LimitError):
            self.harm = {-1: Harm.DAMAGE}

    def _harm(self) -> Iterator[tuple[int, Harm]]:
        baseline, before = self._baseline, self._baseline.subject
        lockfile = rebound(before.lockfile, self._renames)
        self.lockfile_splice = Splice(rebinding_edits(before.lockfile, self._renames))
        source = self.source
        self.verdict = check_pipeline(before.project, source, lockfile=lockfile)
        after, failure = self.verdict.subject, self.verdict.failure
        regions = Regions(before, [self.splice.moved(at) for at in baseline.regions.starts])
        if failure or not isinstance(after, PipelineSubject):
            at = failure and failure.place
            yield regions.of(source.offset(at.line, at.column)) if at else -1, Harm.DAMAGE
            return
        regions = regions._replace(subject=after)
        if self._sort is Sort.SAFE:
            yield from ((at, Harm.MEANING) for at in changed_blocks(before, after, self._renames))
        faults = Counter((offer.home, offer.finding.rule) for offer in self.offers)
        faults.update(
            (region, hit.rule.name)
            for region, hit in regions.hits()
            if self._sort is Sort.SAFE or not self._was_uncovered(region, hit, after)
        )
        yield from ((region, Harm.FAULT) for region, _ in faults - baseline.faults)
        if any(map(baseline.regions.may_have_comments, self.by_region)) and baseline.comments:
            yield from ((at, Harm.DAMAGE) for at, _ in baseline.comments - regions.comments())

    def _was_uncovered(self, region: int, hit: Hit, after: PipelineSubject) -> bool:
        """Whether a guess only brought to light a fault that the rules could not see."""
        here = self.by_region.get(region, [])
        mended = [each.finding.readable for each in here if each.finding.rule == hit.rule.name]
        if mended and hit.key in self._shown and hit.message(after, exact=False) in mended:
            return False
        if self._sort is Sort.REVEALING:
            # Nothing under a misspelt key is read, and nothing is known of a misspelt type.
            around = (0, region, *self._baseline.sources.get(region, ()))
            return any(at in self.by_region for at in around)
        rules = after.project.book.rules
        if not any("spade" in rules[each.finding.rule].groups for each in here):
            return False
        # The block could not run at all. Wiring stops at its first failure, and a warning is less.
        is_wiring = after.model.matching(interface.LOOKS_FOR, {0: "wiring", 1: hit.form.relation})
        if hit.rule.level == "error" and not is_wiring:
            return False
        if any(hint.remedy and hint.remedy.safe for hint in hit.form.hints):
            return True  # The next pass mends it.
        place, source = hit.place(after), after.source
        start = source.offset(place.line, place.column)
        end = source.offset(place.end_line, place.end_column)
        written = (self.splice.written(edit) for each in here for edit in each.fix.edits)
        return not any(first <= start and end <= last for first, last in written)

    @cached_property
    def _shown(self) -> set[Row]:
        return {hit.key for hit in self.verdict.hits}
