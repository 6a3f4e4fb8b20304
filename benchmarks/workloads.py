"""Write the benchmark inputs, all locked and with args that run.

They are small.yaml (8 blocks), large.yaml (10,000), huge.yaml (100,000), batch/ (1,000 pipelines of
3 to 12 blocks), and spade/, a SPADE_DIR in which the block types are installed.
"""

import argparse
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import yaml

BLOCKS_HELP = "a folder of block collections, such as blocks/ in Spade's repository"
FILTERS = ["warp", "fill_nodata", "slope", "aspect", "hillshade", "tpi", "tri", "roughness"]
# Values that the real blocks accept. Each block draws its own, as in real pipelines.
CHOICES = {
    "uri": [f'"s3://scenes/{year}/dem_{n}.tif"' for year in range(2000, 2025) for n in range(40)],
    "format": ['"GeoTIFF"'],
    "target_crs": [f'"EPSG:{code}"' for code in (5070, 26911, 26912, 32611, 32612, 32613)],
    "resampling": ['"nearest"', '"bilinear"', '"cubic"', '"average"'],
    "output_format": ['"GTiff"'],
    "scale": ["1"],
    "slope_format": ['"degree"', '"percent"'],
    "algorithm": ['"Wilson"', '"Riley"'],
    "multidirectional": ["false"],
    "number": [str(n) for n in range(2, 90)],
    "boolean": ["false", "true"],
}
Args = dict[str, dict[str, list[str]]]
"""For each block type, its args and the values to draw from."""


def install(collections: Path, home: Path) -> Args:
    """Lay the manifests out under `home`, with as much of Spade's registry as spade-logic reads."""
    args, rows = {}, []
    for path in sorted(collections.glob("*/blocks/*.yaml")):
        installed = home / "blocks" / path.parents[1].name / "0.1.0"
        (installed / "blocks").mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, installed / "blocks" / path.name)
        manifest = yaml.load(path.read_text("utf-8"), yaml.CBaseLoader)
        rows.append((manifest["id"], str(installed)))
        args[manifest["id"]] = {
            name: CHOICES.get(name) or CHOICES.get(port["type"])
            for name, port in (manifest.get("inputs") or {}).items()
            if port["type"] in ("string", "number", "boolean")
        }
    if not args.keys() >= {"data.read", "base.map_files", "gdal.warp"}:
        raise SystemExit(f"{collections} lacks one of Spade's collections base, data and gdal")
    with closing(sqlite3.connect(home / "registry.db")) as registry:
        registry.execute("PRAGMA journal_mode=WAL")
        columns = "id integer PRIMARY KEY, block_id, collection_version, installed_path"
        registry.execute(f"CREATE TABLE block_registry_entries ({columns})")
        registry.executemany(
            "INSERT INTO block_registry_entries VALUES (NULL, ?, '0.1.0', ?)", rows
        )
        registry.commit()
    return args


def write_pipeline(path: Path, size: int, types: Args, rng: random.Random) -> None:
    """Raster filters, two-input comparisons and tiled map/reduce passes."""
    blocks: list[str] = []

    def add(name: str, *refs: str) -> str:
        code = f'"@step_{len(blocks)}"'
        inputs = "".join(f"\n      - {ref}" for ref in refs) or " []"
        drawn = (f"\n      {arg}: {rng.choice(values)}" for arg, values in types[name].items())
        args = "".join(drawn) or " {}"
        blocks.append(f"  - id: {code}\n    name: {name}\n    inputs:{inputs}\n    args:{args}\n")
        return code

    rasters = [(add("data.read"), "file")]
    while len(blocks) < size:
        source, output = rng.choice(rasters[-4:])
        roll = rng.random()
        if roll < 0.15 and size - len(blocks) >= 4:
            tile = add("base.map_files", add("gdal.retile", source))
            rasters.append((add("gdal.reduce_mosaic", add("gdal.warp", tile)), "raster"))
        elif roll < 0.3:
            (source, output), (other, other_output) = sorted(
                [(source, output), rng.choice(rasters[-4:])]
            )
            add(
                "gdal.compare",
                f"{{block: {source}, output: {output}, as: golden}}",
                f"{{block: {other}, output: {other_output}, as: new}}",
            )
        else:
            rasters.append((add("gdal." + rng.choice(FILTERS), source), "raster"))

    path.write_text(f'name: {path.stem}\nversion: "1.0"\nblocks:\n' + "".join(blocks))
    bindings = (f'    "@step_{n}": 019cf4bc-0000-7000-8000-{n + 1:012x}\n' for n in range(size))
    path.with_suffix(".lock.yaml").write_text("bindings:\n" + "".join(bindings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--blocks", type=Path, required=True, help=BLOCKS_HELP)
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    folder, rng = options.folder.resolve(), random.Random(options.seed)
    types = install(options.blocks, folder / "spade")
    for name, size in ("small", 8), ("large", 10_000), ("huge", 100_000):
        write_pipeline(folder / f"{name}.yaml", size, types, rng)
    (folder / "batch").mkdir()
    for number in range(1000):
        write_pipeline(folder / "batch" / f"p{number}.yaml", rng.randint(3, 12), types, rng)


if __name__ == "__main__":
    main()
