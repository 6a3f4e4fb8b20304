"""Writes spade_logic/support/crs_units.txt from PROJ's database: `python tests/crs_units.py`."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pyproj import CRS, database

from spade_logic.support.crs import TABLE

HEADER = """\
# The unit of each EPSG and ESRI code. tests/crs_units.py writes this from PROJ's database,
# which holds the EPSG dataset {version} of IOGP.
"""


def unit(crs: CRS) -> str:
    name = crs.axis_info[0].unit_name.lower()
    if crs.is_geographic:
        return "degree" if "degree" in name else "unknown"
    if crs.is_projected:
        return "foot" if "foot" in name else "metre" if name in ("metre", "meter") else "unknown"
    return "unknown"


def ranges(codes: set[int]) -> Iterator[str]:
    for _, run in groupby(enumerate(sorted(codes)), lambda pair: pair[1] - pair[0]):
        first, *rest = (code for _, code in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)


def table() -> str:
    codes = defaultdict(set)
    for authority in "EPSG", "ESRI":
        for code in database.get_codes(authority, "CRS", allow_deprecated=True):
            codes[authority, unit(CRS.from_authority(authority, code))].add(int(code))
    lines = [
        f"{authority} {name} {line}\n"
        for (authority, name), found in sorted(codes.items())
        for line in textwrap.wrap(" ".join(ranges(found)), 86, break_on_hyphens=False)
    ]
    return HEADER.format(version=database.get_database_metadata("EPSG.VERSION")) + "".join(lines)


if __name__ == "__main__":
    Path(TABLE).write_text(table(), "utf-8")
