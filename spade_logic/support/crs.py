"""The code and the unit of a coordinate reference system, from any spelling that GDAL takes."""

import os
import re
from functools import cache, lru_cache

TABLE = os.path.join(os.path.dirname(__file__), "crs_units.txt")
UNKNOWN = "unknown"
NAMED = {
    **dict.fromkeys(("WGS84", "CRS:84", "OGC:CRS84"), "EPSG:4326"),
    **{"WGS72": "EPSG:4322", "NAD27": "EPSG:4267", "NAD83": "EPSG:4269"},
}
_UNLISTED_AUTHORITIES = ("AUTO", "CRS", "EPSGA", "IAU", "IGNF", "NKG", "NRCAN", "OGC", "PROJ")
_CODE = (
    r"(?:\+INIT=)?([A-Z]+): *(?=\d)(\d{1,9})|(EPSG):()"
    r"|URN:OGC:DEF:CRS:(EPSG|ESRI):[\d.]*:(\d{1,9})|HTTPS?://\S+/CRS/(EPSG)/0/(\d{1,9})"
)


@cache
def _table() -> list[list[str]]:
    """The table's lines: an authority, a unit, and ranges of codes in ascending order."""
    with open(TABLE, encoding="utf-8") as stream:
        return [line.split(" ", 2) for line in stream]


def _listed_unit(authority: str, code: int) -> str | None:
    for listed, unit, ranges in _table():
        # A line can only have the code if its last code is no smaller.
        if listed == authority and code <= int(ranges.rsplit(None, 1)[-1].rpartition("-")[2]):
            for first, _, last in (each.partition("-") for each in ranges.split()):
                if int(first) > code:
                    break
                if code <= int(last or first):
                    return unit
    return None


def _written_unit(text: str) -> str:
    """The unit that an upper-case PROJ string or WKT text states."""
    if re.search(r"\+PROJ=(LONG?LAT|LATLON)", text) or text.startswith(("GEOGCS", "GEOGCRS")):
        return "degree"
    if text.startswith(("PROJCS", "PROJCRS")):
        units = re.findall(r'UNIT\["([^"]*)', text)
    elif "+PROJ=" in text and "+TO_METER" not in text and "OB_TRAN" not in text:
        units = re.findall(r"\+UNITS=(\S+)", text) or ["M"]
    else:
        return UNKNOWN
    last = "".join(units[-1:])
    if last in ("M", "METRE", "METER"):
        return "metre"
    return "foot" if "FOOT" in last or last.endswith("FT") else UNKNOWN


@lru_cache(maxsize=1024)
def identify(text: str) -> tuple[str, str]:
    """A CRS's code, such as "EPSG:4326", and its unit.

    Text without a code stands for itself, and a code that does not exist is "unknown".
    """
    upper = text.strip().upper()
    found = re.match(_CODE, NAMED.get(upper, upper))
    if not found:
        return text, _written_unit(upper)
    authority, digits = (group for group in found.groups() if group is not None)
    if authority in _UNLISTED_AUTHORITIES:
        return text, UNKNOWN
    code = int(digits or 0)
    # GDAL looks among ESRI's codes for a large one that EPSG lacks.
    for each in (authority, "ESRI") if authority == "EPSG" and code >= 100_000 else (authority,):
        if unit := _listed_unit(each, code):
            return f"{each}:{code}", unit
    return UNKNOWN, UNKNOWN
