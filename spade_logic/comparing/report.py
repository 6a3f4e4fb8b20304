"""The comparison of any number of files, in each of its formats."""

from typing import Any, NamedTuple

from spade_logic.checking.findings import Finding
from spade_logic.comparing import wording
from spade_logic.comparing.results import FileDiff
from spade_logic.reports.plain import JSON_VERSION, finding_record


class Diff(NamedTuple):
    files: list[FileDiff]

    @property
    def exit_code(self) -> int:
        """0 for no difference, 1 for some, and 2 if a file could not be compared."""
        statuses = {file.status for file in self.files}
        return 2 if "failed" in statuses else int(statuses != {"unchanged"})

    @property
    def text(self) -> str:
        return wording.as_text(self.files)

    @property
    def markdown(self) -> str:
        return wording.as_markdown(self.files)

    @property
    def record(self) -> dict[str, Any]:
        """As from `spade-logic diff --format json`."""
        return {"version": JSON_VERSION, "files": _plain(tuple(self.files))}

    def __str__(self) -> str:
        return self.text


def _plain(value: Any) -> Any:
    if isinstance(value, Finding):
        record = finding_record(value)
        return {key: record[key] for key in record if key not in ("hints", "related", "fixes")}
    if hasattr(value, "_asdict"):
        return {name: _plain(part) for name, part in value._asdict().items()}
    return [_plain(each) for each in value] if isinstance(value, tuple) else value
