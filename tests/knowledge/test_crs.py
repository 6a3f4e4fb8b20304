"""The codes and units of coordinate reference systems, against PROJ's own answers."""

import runpy
from pathlib import Path

import pytest
from kit import ROOT
from pyproj import CRS
from pyproj.exceptions import CRSError

from spade_logic.support.crs import TABLE, identify

TOOL = runpy.run_path(str(ROOT / "tests" / "crs_units.py"))


@pytest.mark.slow
def test_the_table_is_current():
    assert Path(TABLE).read_text("utf-8") == TOOL["table"](), "run python tests/crs_units.py"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("EPSG:5070", "EPSG:5070"),
        (" epsg: 2227 ", "EPSG:2227"),
        ("EPSG:4326+5773", "EPSG:4326"),
        ("EPSG:4978", "EPSG:4978"),
        ("EPSG:102003", "ESRI:102003"),
        ("+init=epsg:32610", "EPSG:32610"),
        ("urn:ogc:def:crs:EPSG::3857", "EPSG:3857"),
        ("http://www.opengis.net/def/crs/EPSG/0/3857", "EPSG:3857"),
        ("OGC:CRS84", "EPSG:4326"),
        *((name, ":".join(CRS(name).to_authority())) for name in ("WGS84", "nad27", "NAD83")),
    ],
)
def test_a_spelling_gives_its_code_and_unit(text, code):
    assert identify(text) == (code, TOOL["unit"](CRS(code)))


@pytest.mark.parametrize(
    "text",
    [
        "+proj=longlat +datum=WGS84",
        "+proj=utm +zone=10 +datum=WGS84",
        "+proj=utm +zone=10 +datum=WGS84 +units=us-ft",
        "+proj=utm +zone=10 +datum=WGS84 +units=km",
        *(
            CRS(code).to_wkt(version)
            for code in (4269, 5070, 2227)
            for version in ("WKT1_GDAL", "WKT1_ESRI", "WKT2_2019")
        ),
    ],
    ids=lambda text: text[:50],
)
def test_a_description_stands_for_itself_and_gives_its_unit(text):
    assert identify(text) == (text, TOOL["unit"](CRS(text)))


@pytest.mark.parametrize("text", ["EPSG:43260", "EPSG:54009", "ESRI:4326", "ESPG:4326", "EPSG:"])
def test_a_code_that_does_not_exist_is_unknown(text):
    with pytest.raises(CRSError):
        CRS(text)
    assert identify(text) == ("unknown", "unknown")


@pytest.mark.parametrize("text", ["IGNF:LAMB93", "AUTO:42001,9001,-122,37", "/data/site.prj", ""])
def test_other_text_has_no_known_unit(text):
    assert identify(text) == (text, "unknown")
