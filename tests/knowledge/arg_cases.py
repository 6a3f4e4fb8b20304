"""For each arg of Spade's blocks that has choices, a form or bounds: a value that the block refuses
and an unusual one that it takes, as YAML. All are model-labelled from the blocks' source.
"""

from typing import NamedTuple


class Case(NamedTuple):
    type: str
    arg: str
    declared: str
    fails: str
    runs: str
    others: dict


def _cases(declared):
    def cases(types, args, fails, runs, **others):
        return [
            Case(type_name, arg, declared, fails, runs, others)
            for type_name in types.split()
            for arg in args.split()
        ]

    return cases


text, number = _cases("string"), _cases("number")
MOSAICS = "gdal.merge gdal.reduce_mosaic gdal.warp"
ESTIMATES = "fiadb.area fiadb.biomass fiadb.carbon fiadb.volume"
PERCENTILE = """'[{"column": "a", "function": "percentile", "p": %s}]'"""

CASES = [
    *text("base.aggregate base.group_by", "aggregations", PERCENTILE % 95, PERCENTILE % 1),
    *text("base.csv_to_parquet base.parquet_to_csv", "delimiter", "'§'", '"\\t"'),
    *text("base.filter_rows", "expression", "' '", "'TRUE'"),
    *text("base.group_by", "group_columns", "','", "' a,,b'"),
    *text("base.join base.reduce_join", "on", "''", "'id,'"),
    *text("base.join base.reduce_join", "how", "cross", "' Full '"),
    *text("base.map_list", "values", "\"['NY']\"", "' [null, true]'"),
    *number("base.map_range", "step", "1", "-0.5", start=3, end=1),
    *number("base.map_range", "end", "3", "3.5", start=3, step=1),
    *text("base.mutate", "expressions", """'[{"name": "a"}]'""", """'[{"expr":"1","name":"a"}]'"""),
    *text("base.pivot", "direction", "wide", "LONGER"),
    *text("base.pivot", "fill", "NA", "' -1e3'", direction="wider"),
    *text("base.pivot", "names_from values_from", "''", "' a '", direction="Wider"),
    *text("base.pivot", "id_columns", "null", "'a,'", direction="longer"),
    *text("base.select_columns", "columns", "' '", "',a'"),
    *text("base.select_columns", "mode", "remove", "Drop"),
    *text("data.census_acs", "dataset", "ACS5", "acs1"),
    *text("data.census_acs", "geography", "''", "'us:1'"),
    *text("data.census_acs", "table", "''", "B01003", variables=""),
    *number("data.census_acs", "year", "2020.5", "2020.0"),
    *text("data.census_tiger", "layer", "county", "Block_Groups"),
    *text("data.census_tiger", "state", "'6'", "'06'", layer="tracts"),
    *text("data.census_tiger", "state", "GU", "pr", layer="places"),
    *text("data.census_tiger", "state", "''", "me", layer="Roads"),
    *number("data.census_tiger", "year", "2009", "2100"),
    *text("data.fia", "state", "'23'", "mp"),
    *text("data.list", "uri", "https://host/a/", "az://container"),
    *text("data.naturalearth_raster", "scale", "110m", "50m"),
    *text("data.naturalearth_vector", "scale", "10M", "110m"),
    *text("data.naturalearth_vector", "category", "Cultural", "physical"),
    *text("data.naturalearth_raster data.naturalearth_vector", "theme", "''", "GRAY_50M_SR"),
    *text("data.nhd", "huc", "'010200'", "'01090001'"),
    *text("data.nhd", "resolution", "low", "null"),
    *text("data.nlcd", "product", "landcover", "canopy"),
    *text("data.nlcd", "region", "conus", "PR"),
    *number("data.nlcd", "year", "2020", "2021.0"),
    *text("data.osm_extract_pbf data.osm_extract_shp", "region", "/europe", "antarctica"),
    *text("data.prism", "variable", "temp", "vpdmax"),
    *text("data.prism", "start end", "2020-01-01", "'2020-2-31'"),
    *text("data.prism", "start", "'2021-01-01'", "'2020-06-30'", end="2020-06-30"),
    *text("data.prism", "end", "'2020-13-01'", "'2020-12-31'"),
    *text("data.prism", "resolution", "800m", "null"),
    *text("data.prism", "cadence", "yearly", "annual"),
    *text("data.read", "uri", "./dem.tif", "GCS://bucket/dem.tif"),
    *text("data.read_collection", "uri", "/tiles/**/*.tif", "file:///tiles/a*b*.tif"),
    *number("data.read_collection", "max_items", "2.5", "-1"),
    *text("data.ssurgo", "area", "''", "ca077", state=""),
    *text("data.ssurgo", "state", "CA", "null", area="CA077"),
    *text("data.stat", "uri", "ftp://host/a", "memory://a/b/"),
    *text("data.usgs_3dep", "resolution", "10", "60m"),
    *text("data.write", "uri", "s3://bucket/out/", "webdav://host/out"),
    *text("data.write_collection", "uri", "''", "/out"),
    *text(ESTIMATES, "state", "Maine", "23"),
    *text(ESTIMATES, "year", "latest", "2022"),
    *text(ESTIMATES, "group_by", "species", "' Forest_Type'"),
    *text(ESTIMATES, "land_basis", "timber", "''"),
    *text(ESTIMATES, "units", "metric", "SI"),
    *text("fiadb.fullreport", "wc snum", "' '", "102020"),
    *text("fiadb.parameters", "name", "''", "' sdenom'"),
    *text("gdal.add_overviews", "levels", "'2,4'", "' 3  9'"),
    *text("gdal.add_overviews", "resampling", "max", "Nearest_Neighbour"),
    *text("gdal.build_vrt gdal.reduce_vrt", "resolution", "user", "LOWEST"),
    *text("gdal.calc", "expression", "np.log(A)", "A.astype('B')"),
    *text("gdal.calc", "output_type", "''", "cfloat64"),
    *number("gdal.clip_raster_by_extent", "xmin", "5", "-4.5", xmax=5),
    *number("gdal.clip_raster_by_extent", "ymin", "6", "4.99", ymax=5),
    *number("gdal.contour gdal.polygonize", "band", "0", "2.0"),
    *number("gdal.contour", "interval", "0", "0.0001"),
    *number("gdal.fill_nodata", "max_distance", "1e6", "1.5e6"),
    *number("gdal.fill_nodata", "max_distance", "0", "0.5"),
    *number("gdal.fill_nodata", "smoothing_iterations", "0.5", "-1"),
    *text("gdal.grid", "algorithm", "kriging", "INVDISTNN:radius=5"),
    *text("gdal.grid", "x_field y_field", "''", "Height m"),
    *number("gdal.grid gdal.translate", "width height", "-1", "'300'"),
    *number("gdal.grid", "width height", "null", "0"),
    *number("gdal.hillshade gdal.slope", "scale", "0", "'0.3048'"),
    *number("gdal.hillshade", "z_factor", "-1", "0.00001"),
    *number("gdal.hillshade", "altitude", "-10", "0"),
    *number("gdal.nearblack", "near", "1.5", "300"),
    *text("gdal.tile", "zoom", "12.5", "12"),
    *text("gdal.tile", "resampling", "antialias", "near"),
    *text("gdal.transform_points", "x_field y_field", "''", "Easting m"),
    *text("gdal.translate gdal.warp", "output_format", "Zarr", "''"),
    *text("gdal.vector_merge", "output_format", "CSV", "gpkg"),
    *text("gdal.vector_translate", "output_format", "csv", "''"),
    *number("gdal.warp", "resolution", "'0'", "'60'"),
    *number("gdal.hillshade", "azimuth", "315", "null", multidirectional=True),
    *text("gdal.location_info", "coord_system", "Pixel", "pixel"),
    *text(MOSAICS, "resampling", "bilnear", "NEAR"),
    *text("gdal.merge gdal.translate gdal.warp", "output_format", "GeoTIFF", "aaigrid"),
    *number("gdal.polygonize gdal.sieve", "connectedness", "6", "8.0"),
    *text("gdal.proximity", "target_values", "0", "1"),
    *text("gdal.proximity", "target_values", "1 2", "'0, -1.5'"),
    *text("gdal.proximity", "distance_units", "georef", "pixel"),
    *text("gdal.raster_histogram", "breaks", "'0,10,5'", "'-inf, 0,,1e1'"),
    *text("gdal.raster_histogram", "labels", "'a,b,c'", "'a, b,'", breaks="0,1,2"),
    *number("gdal.retile", "tile_width tile_height", "0", "1"),
    *number("gdal.sieve", "threshold", "2.5", "1.0"),
    *text("gdal.slope", "slope_format", "degrees", "percent"),
    *text("gdal.srs_info", "crs", "'4326'", "4326"),
    *text("gdal.tile", "zoom", "'0,5'", "'3-'"),
    *text("gdal.tile", "profile", "Mercator", "APSTILE"),
    *text("gdal.tile", "resampling", "nearest", "q3"),
    *text("gdal.transform_points", "source_crs target_crs", "WGS 84", "32618"),
    *text("gdal.translate", "output_type", "Float", "null"),
    *text("gdal.tri", "algorithm", "riley", "Riley"),
    *text("gdal.vector_merge gdal.vector_translate", "output_format", "Shapefile", "geojsonseq"),
    *text("gdal.vector_translate gdal.warp", "target_crs", "4326", "wgs84"),
    *number("gdal.warp", "resolution", "-30", "0.00001"),
    *text("stats.anova", "value_column group_column", "''", "'2020'"),
    *text("stats.chisq_test", "column by", "''", "y"),
    *text("stats.correlation", "columns", "height", "' a,b,'"),
    *text("stats.correlation", "method", "Pearson", "spear"),
    *text("stats.frequency", "column", "''", "no"),
    *text("stats.t_test", "value_column", "''", "a b"),
    *text("stats.t_test", "alternative", "two-sided", "g"),
    *number("stats.t_test", "conf_level", "95", "1"),
    *number("stats.t_test", "mu", "0.00001", "0.000015", group_column=""),
]
