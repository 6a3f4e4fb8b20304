"""The formats of `check` by name. Each is imported only when it is chosen."""

from spade_logic.reports.report import Report


def open_report(name: str, several: bool, colour: bool) -> Report:
    if name == "spade":
        from spade_logic.reports.batch import BatchReport

        return BatchReport(several)
    if name == "full":
        from spade_logic.reports.full import FullReport

        return FullReport(several, colour)
    if name == "sarif":
        from spade_logic.reports.sarif import SarifReport

        return SarifReport(several)
    from spade_logic.reports import plain

    if name == "json":
        return plain.JsonReport(several)
    return plain.GithubReport(several) if name == "github" else plain.ConciseReport(several)
