"""`--inspect` reads the headers of real files, and touches nothing else."""

import json
import os
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyogrio.raw
import pytest
import rasterio
from kit import ROOT, pipeline, process, write
from pyarrow import parquet

import spade_logic
from spade_logic.facts import headers, sources
from spade_logic.facts.headers import Header, read_header

BLOCKS = ROOT / "rules" / "knowledge" / "examples.blocks.yaml"
GRID = {"crs": "EPSG:32610", "transform": rasterio.Affine(30, 0, 500, 0, -30, 900)}
POINT = {"type": "Feature", "properties": {"n": 1, "é": "x"}}
POINT["geometry"] = {"type": "Point", "coordinates": [1, 2]}
FIELDS = {"n": "number", "é": "text"}


def raster(name, driver="GTiff", **profile):
    profile = {"count": 1, "dtype": "uint8", "width": 4, "height": 2, **GRID, **profile}
    with rasterio.open(name, "w", driver=driver, **profile) as written:
        written.write(np.ones((profile["count"], 2, 4), profile["dtype"]))
    return os.path.abspath(name)


def geojson(features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def header_of(name, content):
    return read_header(str(write(name, content).resolve()))


def reading(uri, block="known.read"):
    return pipeline(f'{{id: "@a", name: {block}, args: {{uri: "{uri}"}}}}')


def found(uri, block="known.read"):
    select = ["missing-source", "unreadable-header"]
    result = spade_logic.check_text(reading(uri, block), blocks=BLOCKS, inspect=True, select=select)
    return [(each.rule, each.level) for each in result.findings]


@pytest.fixture
def server():
    """The URL of a local socket. The test fails if anything connects to it."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GDAL_HTTP_TIMEOUT", "1")
            yield f"http://127.0.0.1:{listening.getsockname()[1]}/x"
        with pytest.raises(BlockingIOError):
            listening.accept()


def test_a_raster():
    assert read_header(raster("é!a.tif", dtype="int16", nodata=-1, count=2)).traits == {
        **{"width": 4, "height": 2, "bands": 2, "cell type": "Int16", "nodata": -1},
        **{"crs": "EPSG:32610", "west": 500, "south": 840, "east": 620, "north": 900},
        **{"kind": "raster", "palette": "none"},
    }


def test_a_sidecar_is_not_read_since_it_crosses_no_wire():
    traits = read_header(raster("a.png", "PNG")).traits
    assert Path("a.png.aux.xml").exists()
    assert (traits["crs"], traits["geotransform"]) == ("none", "none")


@pytest.mark.parametrize(("name", "driver"), [("a!b.gpkg", "GPKG"), ("a.fgb", "FlatGeobuf")])
def test_a_vector(name, driver):
    point = np.array([b"\1\1\0\0\0" + bytes(16)], object)
    values = [np.array([1]), np.array(["x"], object)]
    options = {"driver": driver, "geometry_type": "Point", "crs": "EPSG:5070", "layer": "plots"}
    pyogrio.raw.write(f"made.{name[-4:].strip('.')}", point, values, list(FIELDS), **options)
    os.rename(*os.listdir(), name)
    if driver == "GPKG":
        with closing(sqlite3.connect(name)) as package:
            package.execute("PRAGMA journal_mode=WAL")
    changed = os.stat(".").st_mtime_ns
    traits = {"kind": "vector", "layer": "plots", "crs": "EPSG:5070", "geometry": "points"}
    assert read_header(os.path.abspath(name)) == Header(traits, FIELDS, True)
    assert os.stat(".").st_mtime_ns == changed


def test_only_the_start_of_a_large_geojson_file_is_read(monkeypatch):
    monkeypatch.setattr(headers, "_SAMPLE_BYTES", 2000)
    traits = {"kind": "vector", "layer": "a", "crs": "EPSG:4326", "geometry": "points"}
    whole = Header(traits, FIELDS, True)
    assert header_of("a.geojson", "\ufeff" + geojson([POINT])) == whole
    start = Header({"kind": "vector", "crs": "EPSG:4326"}, FIELDS)
    assert header_of("a.geojson", geojson([POINT] * 99)) == start
    late = {"type": "name", "properties": {"name": "EPSG:5070"}}
    assert header_of("a.geojson", geojson([POINT] * 99, crs=late)) == Header(
        {"kind": "vector"}, FIELDS
    )


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("n,é\n1,x\n,y", ","),
        ("\ufeffn,é\r\n1,x\r\n\r\n", ","),
        ('"n";"é"\n1;"a,b,\nc"\n', ";"),
        ("n\té\n" + "1\tx\n" * 100_000, "\t"),
    ],
    ids=["plain", "Windows", "semicolons", "large"],
)
def test_a_delimited_table(text, separator):
    traits = {"separator": separator, "geometry": "none"}
    assert header_of("a.csv", text.encode()) == Header(traits, FIELDS, True)


def test_what_blocks_read_differently_in_a_table_is_unknown():
    header = header_of("a.csv", "WKT,n\nPOINT (1 2),1\nPOINT (3 4),NA\n")
    assert header == Header({"separator": ","}, {"WKT": "text", "n": "other"}, True)


def test_a_parquet_table():
    parquet.write_table(pa.table({"n": [1.5], "é": ["x"], "flag": [True]}), "a.parquet")
    assert read_header("a.parquet") == Header({}, {**FIELDS, "flag": "other"}, True)


@pytest.mark.parametrize("extension", ["tif", "gpkg", "fgb", "geojson", "csv", "parquet"])
def test_a_damaged_file_is_a_warning(extension):
    path = write(f"a.{extension}", b"\xff\0{").resolve()
    assert found(path) == [("unreadable-header", "warning")]


@pytest.mark.parametrize("extension", ["vrt", "tif", "gpkg", "fgb", "geojson", "nc"])
def test_a_file_that_points_to_the_network_is_not_followed(server, extension):
    source = f"<SrcDataSource>/vsicurl/{server}.geojson</SrcDataSource>"
    vector = f'<OGRVRTDataSource><OGRVRTLayer name="x">{source}</OGRVRTLayer></OGRVRTDataSource>'
    warped = (
        '<VRTDataset rasterXSize="1" rasterYSize="1" subClass="VRTWarpedDataset"><GDALWarpOptions>'
        f"<SourceDataset>/vsicurl/{server}.tif</SourceDataset></GDALWarpOptions></VRTDataset>"
    )
    linked = geojson([POINT], crs={"type": "link", "properties": {"href": server}})
    for text in vector, warped, linked:
        assert header_of(f"a.{extension}", text).traits == {}
    assert found(f"/vsicurl/{server}.tif") == [("missing-source", "error")]
    assert found(f"{server}.tif") == []


def test_sources_are_found_as_spade_finds_them(tmp_path, monkeypatch):
    for name in "in/a b.txt", "in/[1].txt", "in/deep/c.txt":
        write(name, "")
    missing = [("missing-source", "error")]
    for uri, wanted in ("a b.txt", []), ("b.txt", missing), ("deep", missing):
        assert found(f"{tmp_path}/in/{uri}") == wanted
    assert found(f"file://{tmp_path}/in/[1].txt") == []
    assert found(f"file://{tmp_path}/in/a b.txt") == missing
    for uri, wanted in ("/", []), ("/a", []), ("/[1]*", []), ("", missing), ("/*.tif", missing):
        assert found(f"{tmp_path}/in{uri}", "known.glob") == wanted
    monkeypatch.setattr(sources, "MOST_FILES", 1)
    assert found(f"{tmp_path}/in/", "known.glob") == [("unreadable-header", "warning")]


def test_the_option_the_setting_and_the_python_call_agree(run):
    write("p.yaml", reading(raster("a.tif")))
    goal = 'known_data("@a", _, "crs", Crs)'
    asked = "query", goal, "p.yaml", "--format=csv", "--blocks", BLOCKS
    assert "EPSG:32610" not in run(*asked).out
    assert "EPSG:32610" in run(*asked, "--inspect").out
    assert "a.tif" in run("explain", "p.yaml", goal, "--blocks", BLOCKS, "--inspect").out
    loaded = spade_logic.load("p.yaml", blocks=BLOCKS, inspect=True)
    assert loaded.query(goal) == [{"Crs": "EPSG:32610"}]
    write("spade-logic.toml", "inspect = true\n")
    raster("a.tif", crs="EPSG:5070")
    assert "EPSG:5070" in run(*asked).out


def test_without_the_readers_it_says_how_to_install_them(run, monkeypatch):
    monkeypatch.setattr(sources, "_READERS", ("no_such_reader",))
    sources._require_readers.cache_clear()
    write("p.yaml", reading("/a.tif"))
    code, _, err = run("check", "p.yaml", "--inspect", "--blocks", BLOCKS)
    assert (code, 'pip install ".[data]"' in err) == (2, True)


def test_a_reader_is_loaded_only_for_a_file_of_its_kind():
    write("p.yaml", reading(write("a.csv", "n\n1\n").resolve()))
    arguments = "check", "p.yaml", "--inspect", "--blocks", BLOCKS
    imports = process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert (b"pyarrow" in imports, b"rasterio" in imports) == (True, False)
