"""The guard: the test that every fix must pass before it is made or offered.

A fix passes only if its finding is gone, it brings no new fault and every comment survives. A safe
one also leaves the wiring, the bindings and all values as they were, though it may add required
args. Otherwise it counts as a guess.

Fixes are tried together, and harm is blamed on those in the block where it shows. So thousands of
fixes take a few checks, not one each.
"""

from collections.abc import Iterable, Iterator, Sequence

from spade_logic.checking.findings import Finding, Fix
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import Verdict
from spade_logic.fixing.trial import Harm, Kind, Offer, Regions, Trial
from spade_logic.support.text import Edit

# Each harmful fix in a block can take a trial of its own, so a larger file gets fewer trials.
_FEWEST_TRIALS, _MOST_TRIALS, _BYTES_FOR_TRIALS = 24, 500, 4_000_000


class Guard:
    def __init__(self, verdict: Verdict, findings: Iterable[Finding]) -> None:
        self._offers: dict[tuple[Edit, ...], Offer] = {}
        self._trials_left = 0
        subject = verdict.subject
        fixes = [(fix, finding) for finding in findings for fix in finding.fixes]
        if not fixes or not isinstance(subject, PipelineSubject) or subject.source.undecodable:
            return
        self._baseline = Regions(subject, subject.source.block_starts())
        affordable = _BYTES_FOR_TRIALS // len(subject.source.data)
        self._trials_left = min(max(affordable, _FEWEST_TRIALS), _MOST_TRIALS)
        for fix, finding in fixes:
            if fix.edits not in self._offers:
                self._offers[fix.edits] = Offer(fix, finding, self._baseline)

    def harmless_trials(self, guesses: bool) -> Iterator[Trial]:
        """Trials of fixes that pass together, safe ones first. Each starts from the same text."""
        for kind in Kind if guesses else [Kind.SAFE]:
            waiting = [offer for offer in self._offers.values() if offer.kind is kind]
            while waiting and self._trials_left:
                group, waiting = _compatible(waiting)
                while group and self._trials_left:
                    self._trials_left -= 1
                    trial = Trial(self._baseline, group)
                    if not trial.harm:
                        yield trial
                        break
                    dropped, put_off = self._blame(trial)
                    group = [each for each in group if each not in dropped and each not in put_off]
                    waiting += put_off

    def _blame(self, trial: Trial) -> tuple[set[Offer], dict[Offer, None]]:
        """The fixes to drop, and those to try later, after a trial that did harm.

        If only one fix can have caused some harm, it is dropped. Of several, half are put off.
        """
        dropped: set[Offer] = set()
        put_off: dict[Offer, None] = {}
        causes = [(self._suspects(trial, at, harm), harm) for at, harm in trial.harm.items()]
        placed = [(suspects, harm) for suspects, harm in causes if suspects]
        worst = max(trial.harm.values(), key=lambda harm: harm.value)
        for suspects, harm in placed or [(trial.offers, worst)]:
            if len(suspects) == 1:
                dropped.update(suspects)
                if harm is not Harm.DAMAGE and suspects[0].kind is Kind.SAFE:
                    suspects[0].kind = Kind.REVEALING if suspects[0].fix.reveals else Kind.GUESS
            elif not any(each in dropped or each in put_off for each in suspects):
                put_off.update(dict.fromkeys(suspects[len(suspects) // 2 :]))
        return dropped, {each: None for each in put_off if each not in dropped}

    def _suspects(self, trial: Trial, region: int, harm: Harm) -> Sequence[Offer]:
        """The fixes in the harmed block and, for a fault, in the blocks that it refers to."""
        sources = self._baseline.sources.get(region, ()) if harm is Harm.FAULT else ()
        regions = (*sorted(sources), region)
        return list({each: None for at in regions for each in trial.by_region.get(at, ())})


def vetted(verdict: Verdict, findings: Sequence[Finding]) -> list[Finding]:
    """The findings with only those of their fixes that pass."""
    trials = Guard(verdict, findings).harmless_trials(guesses=True)
    safe = {offer.fix.edits: offer.kind is Kind.SAFE for trial in trials for offer in trial.offers}

    def passing(fixes: Iterable[Fix]) -> tuple[Fix, ...]:
        return tuple(fix._replace(safe=safe[fix.edits]) for fix in fixes if fix.edits in safe)

    return [each._replace(fixes=passing(each.fixes)) if each.fixes else each for each in findings]


def _compatible(offers: Iterable[Offer]) -> tuple[list[Offer], list[Offer]]:
    """Splits fixes into a group that shares no finding, key or character, and the rest."""
    chosen, rest = [], []
    taken: set[object] = set()
    for offer in offers:
        offsets = (at for edit in offer.fix.edits for at in range(edit.start, edit.end + 1))
        needed = {(id(offer.finding),), *offer.fix.paths, *offsets}
        if taken.isdisjoint(needed):
            taken |= needed
            chosen.append(offer)
        else:
            rest.append(offer)
    return chosen, rest
