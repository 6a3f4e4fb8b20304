"""Rows as a table for the terminal, as JSON and as CSV."""

import io
from collections.abc import Iterable, Sequence

from spade_logic.datalog.language.values import Row, Value
from spade_logic.support.text import printable, to_json, width

_WIDEST_COLUMN = 80


def table_text(columns: Sequence[str], rows: Iterable[Row]) -> str:
    lines = [list(columns), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [min(max(map(width, cells)), _WIDEST_COLUMN) for cells in zip(*lines, strict=True)]
    lines.insert(1, ["-" * each for each in widths])
    return "".join(
        "  ".join(
            cell + " " * (size - width(cell)) for cell, size in zip(line, widths, strict=True)
        ).rstrip()
        + "\n"
        for line in lines
    )


def records(columns: Sequence[str], rows: Iterable[Row]) -> list[dict[str, Value]]:
    return [dict(zip(columns, row, strict=True)) for row in rows]


def json_text(columns: Sequence[str], rows: Iterable[Row]) -> str:
    return to_json(records(columns, rows)) + "\n"


def csv_text(columns: Sequence[str], rows: Iterable[Row]) -> str:
    import csv

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: Value) -> Value:
    """The cell, with an apostrophe first if a spreadsheet would take it for a formula."""
    if not isinstance(cell, str):
        return cell
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r", "\n"))
    return "'" + cell if risky else cell
