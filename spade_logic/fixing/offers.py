"""The fixes that a report may promise."""

from spade_logic.checking.findings import Finding
from spade_logic.checking.verdict import Verdict

# A trial costs as much as the check. Past this size, only --fix, --diff and editors pay for it.
_MOST_BYTES = 100_000


def offered(verdict: Verdict) -> list[Finding]:
    """The verdict's findings, less the fixes that the guard would refuse."""
    findings, source = verdict.findings, verdict.source
    if not source or len(source.data) > _MOST_BYTES or not any(each.fixes for each in findings):
        return findings
    from spade_logic.fixing.guard import vetted

    return vetted(verdict, findings)
