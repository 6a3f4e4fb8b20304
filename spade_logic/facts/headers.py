"""Reads the header of a raster, vector or table, for `--inspect`.

Spade hands on one file alone, so sidecar files are never looked at. Only formats that hold their
own data are opened: a VRT or a service description could make GDAL use the network.
"""

import json
import math
import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from spade_logic.datalog.language.values import Value, number

_SAMPLE_BYTES = 1 << 18
"""How much is read of a text format, which has no header of a fixed size."""
_RASTER_DRIVERS = ("GTiff", "PNG", "JPEG", "HFA", "JP2OpenJPEG", "WEBP", "netCDF", "GPKG")
_NO_SIDECARS = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR", "GDAL_PAM_ENABLED": "NO"}
_SIDES = ("west", "south", "east", "north")
_KINDS = {"OFTString": "text", **dict.fromkeys(("OFTInteger", "OFTInteger64", "OFTReal"), "number")}
_GEOMETRIES = {"Point": "points", "LineString": "lines", "Polygon": "polygons"}


class Header(NamedTuple):
    traits: Mapping[str, Value] = {}
    columns: Mapping[str, str] = {}
    """The kind of each column: "number", "text" or "other"."""
    all_columns: bool = False
    fault: str = ""
    """Why the header cannot be read."""

    def without(self, *traits: str) -> "Header":
        return self._replace(traits={k: v for k, v in self.traits.items() if k not in traits})


def read_header(path: str) -> Header:
    """The file's header, which is empty if its format has no reader here."""
    reader = _READERS.get(os.path.splitext(path)[1].lower())
    try:
        with warnings.catch_warnings(action="ignore"):
            return reader(path) if reader else Header()
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        return Header(fault=reason.rstrip("."))


def _start(path: str, size: int) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(size)


def _raster(path: str) -> Header:
    import rasterio

    _start(path, 1)  # The system says why a file cannot be opened, where GDAL would not.
    with rasterio.Env(**_NO_SIDECARS):
        # Spade's own blocks write other formats under the name .tif, so each driver is tried.
        for driver in _RASTER_DRIVERS:
            with (
                suppress(rasterio.RasterioIOError),
                rasterio.open(path, driver=driver, IMMUTABLE="YES") as raster,
            ):
                return Header(_grid(raster) | _cells(raster) if raster.count else {})
    raise ValueError("it is damaged, or not a raster of the format that its name says")


def _grid(raster: Any) -> dict[str, Value]:
    traits: dict[str, Value] = {"kind": "raster", "width": raster.width, "height": raster.height}
    if raster.tags(ns="IMAGE_STRUCTURE").get("LAYOUT") == "COG":
        traits["layout"] = "COG"
    if raster.gcps[0] or raster.rpcs:  # Control points place the cells, in a CRS of their own.
        return traits
    traits["crs"] = raster.crs.to_string() if raster.crs else "none"
    if raster.transform.is_identity:
        return traits | {"geotransform": "none"}
    left, bottom, right, top = raster.bounds
    edges = min(left, right), min(bottom, top), max(left, right), max(bottom, top)
    return traits | dict(zip(_SIDES, map(number, edges), strict=True))


def _cells(raster: Any) -> dict[str, Value]:
    from rasterio.dtypes import dtype_rev, typename_fwd
    from rasterio.enums import ColorInterp

    nodata = raster.nodata
    traits: dict[str, Value] = {
        "bands": raster.count,
        "cell type": typename_fwd[dtype_rev[raster.dtypes[0]]],
        "nodata": "none" if nodata is None else _finite_or_named(nodata),
        "palette": "yes" if raster.colorinterp[0] == ColorInterp.palette else "none",
    }
    stored = raster.tags(1)
    if raster.count == 1 and "STATISTICS_APPROXIMATE" not in stored:
        for trait, tag in ("least", "STATISTICS_MINIMUM"), ("greatest", "STATISTICS_MAXIMUM"):
            if math.isfinite(float(stored.get(tag, "nan"))):
                traits[trait] = number(float(stored[tag]))
    return traits


def _finite_or_named(value: float) -> Value:
    return number(value) if math.isfinite(value) else str(value)


def _vector(given: str | bytes, **options: str) -> Header:
    import pyogrio

    info = pyogrio.read_info(given, **options)
    traits: dict[str, Value] = {"kind": "vector", "layer": info["layer_name"]}
    traits["crs"] = info["crs"] or "none"
    shape = (info["geometry_type"] or "").removeprefix("Multi").partition(" ")[0]
    if not shape or shape in _GEOMETRIES:
        traits["geometry"] = _GEOMETRIES.get(shape, "none")
    named = zip(info["fields"], info["ogr_types"], strict=True)
    return Header(traits, {name: _KINDS.get(kind, "other") for name, kind in named}, True)


def _signed_file(path: str, signature: bytes) -> str:
    """The file's name for GDAL. GDAL picks a driver by content, so that is checked first."""
    if _start(path, len(signature)) != signature:
        raise ValueError("it is damaged, or not of the format that its name says")
    # pyogrio would take a "!" in a plain path for the way into an archive.
    return f"/vsisubfile/0,{path}"


def _flatgeobuf(path: str) -> Header:
    return _vector(_signed_file(path, b"fgb\x03fgb"))


def _geopackage(path: str) -> Header:
    import sqlite3

    # Unless it is opened as immutable, SQLite may write a journal beside the file.
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?immutable=1", uri=True)) as package:
            kinds = package.execute("SELECT data_type FROM gpkg_contents").fetchall()
    except sqlite3.Error as error:
        raise ValueError(error) from None
    if len(kinds) != 1:  # Which layer a block takes is not known.
        return Header()
    if kinds[0][0] in ("features", "attributes"):
        return _vector(_signed_file(path, b"SQLite format 3\0"), IMMUTABLE="YES")
    return _raster(path)


def _geojson(path: str) -> Header:
    """The header of a GeoJSON file, from its first features alone: GDAL would read them all."""
    import jiter

    sample = _start(path, _SAMPLE_BYTES)
    whole = len(sample) < _SAMPLE_BYTES
    document = jiter.from_json(sample.removeprefix(b"\xef\xbb\xbf"), partial_mode=not whole)
    if not isinstance(document, dict):
        raise ValueError("it is not GeoJSON")
    if not whole:
        features = document.get("features")
        document["features"] = features[:-1] if isinstance(features, list) else []
        document["type"] = "FeatureCollection"
    document.setdefault("name", Path(path).stem)  # As GDAL names the layer of a file.
    # Without "<", no text in it can pass for one of GDAL's XML formats.
    text = json.dumps(document).replace("<", r"\u003c")
    json.loads(text, object_hook=_refuse_linked_crs)
    header = _vector(text.encode())
    if whole:
        return header
    # Later features may have other fields or another geometry, and a name or a CRS may follow them.
    header = header.without("geometry", "layer")._replace(all_columns=False)
    with open(path, "rb") as stream:
        stream.seek(-1000, os.SEEK_END)
        return header.without("crs") if b'"crs"' in stream.read() else header


def _refuse_linked_crs(member: dict[str, Any]) -> dict[str, Any]:
    for key, crs in member.items():
        if key.lower() == "crs" and isinstance(crs, dict):
            kinds = (str(value).lower() for name, value in crs.items() if name.lower() == "type")
            if any(kind.startswith(("link", "url")) for kind in kinds):
                raise ValueError("its CRS is a link, which is not followed")
    return member


def _delimited(path: str) -> Header:
    from pyarrow import BufferReader, csv

    sample = _start(path, _SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample[: max(map(sample.rfind, b"\n\r")) + 1]
    unquoted = b"".join(b"".join(sample.lstrip().splitlines()[:1]).split(b'"')[::2])
    separator = chr(max(b",\t;|", key=unquoted.count))
    layout = csv.ParseOptions(
        delimiter=separator, newlines_in_values=True, invalid_row_handler=lambda _: "skip"
    )

    def columns(missing: Any) -> Mapping[str, str]:
        table = csv.read_csv(BufferReader(sample + b"\n"), None, layout, missing)
        return _table(table.schema).columns

    # Some blocks take "NA" among numbers for a missing value, and others for text.
    lenient, strict = columns(csv.ConvertOptions()), columns(csv.ConvertOptions(null_values=[""]))
    kinds = {name: kind if kind == strict[name] else "other" for name, kind in lenient.items()}
    traits = {"separator": separator} if len(kinds) > 1 else {}
    if not any(name.lower().startswith(("wkt", "_wkt")) for name in kinds):
        traits["geometry"] = "none"
    return Header(traits, kinds, True)


def _parquet(path: str) -> Header:
    from pyarrow import parquet

    with open(path, "rb") as stream:
        return _table(parquet.read_schema(stream))


def _table(schema: Any) -> Header:
    from pyarrow import types

    def kind(held: Any) -> str:
        if types.is_integer(held) or types.is_floating(held):
            return "number"
        return "text" if types.is_string(held) or types.is_large_string(held) else "other"

    return Header({}, {field.name: kind(field.type) for field in schema}, True)


_READERS: dict[str, Callable[[str], Header]] = {
    **dict.fromkeys((".tif", ".tiff", ".png", ".jpg", ".jpeg", ".img", ".jp2", ".webp"), _raster),
    ".nc": _raster,
    ".gpkg": _geopackage,
    ".fgb": _flatgeobuf,
    ".geojson": _geojson,
    ".csv": _delimited,
    ".tsv": _delimited,
    ".parquet": _parquet,
    ".pq": _parquet,
}
