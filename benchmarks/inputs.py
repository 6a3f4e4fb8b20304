"""inputs.py FOLDER: derive the shorter, faulty and local inputs from the workloads in FOLDER."""

import re
import shutil
import sys
from functools import partial
from pathlib import Path

import rasterio

_BLOCK = "  - id: "
_URI = re.compile(r's3://[^"]*')


def first_thousand(text: str) -> str:
    """The first 1,000 blocks, or the few fewer that leave no map open."""
    head, *blocks = text.split(_BLOCK)
    size = 1000
    while any("map_files" in block for block in blocks[size - 2 : size]):
        size -= 1
    return _BLOCK.join([head, *blocks[:size]])


def last_reference_mistyped(text: str) -> str:
    return '- "@stpe_'.join(text.rsplit('- "@step_', 1))


def keys_misspelt(text: str) -> str:
    return text.replace("    inputs:", "    imputs:")


def full_of_mistakes(text: str) -> str:
    numbers_quoted = re.sub(r"(?m)^(      \w+): (\d+)$", r'\1: "\2"', text)
    return numbers_quoted.replace('- "@step_', '- "@stpe_')


def write_raster(path: Path) -> None:
    """Heights in a projected CRS, for `--inspect` to read the header of."""
    layout = {"driver": "GTiff", "width": 64, "height": 64, "count": 1, "dtype": "float32"}
    transform = rasterio.Affine(30, 0, 0, 0, -30, 0)
    with rasterio.open(path, "w", crs="EPSG:5070", transform=transform, **layout):
        pass


def derive(original: Path, name: str, change) -> None:
    """A changed copy beside the original, with its bindings."""
    text = change(original.read_text())
    lines = original.with_suffix(".lock.yaml").read_text().splitlines(keepends=True)
    original.with_name(f"{name}.yaml").write_text(text)
    original.with_name(f"{name}.lock.yaml").write_text("".join(lines[: text.count(_BLOCK) + 1]))


def main(folder: Path) -> None:
    derive(folder / "large.yaml", "thousand", first_thousand)
    raster = folder.resolve() / "dem.tif"
    write_raster(raster)
    for size in "small", "thousand", "large":
        derive(folder / f"{size}.yaml", f"{size}-local", partial(_URI.sub, raster.as_posix()))
        derive(folder / f"{size}.yaml", f"{size}-typo", last_reference_mistyped)
        derive(folder / f"{size}.yaml", f"{size}-keys", keys_misspelt)
        derive(folder / f"{size}.yaml", f"{size}-mistakes", full_of_mistakes)
    shutil.copytree(folder / "batch", folder / "batch-typos")
    for path in (folder / "batch-typos").glob("*[0-9].yaml"):
        path.write_text(last_reference_mistyped(path.read_text()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
