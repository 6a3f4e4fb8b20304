"""Pipelines of awkward shapes, at any size, over the example blocks."""

import random
import shutil
from collections.abc import Callable
from pathlib import Path

COLLECTION = Path(__file__).resolve().parents[1] / "examples" / "collection"


def source(name: str) -> str:
    return f'  - {{id: "{name}", name: geo.read_raster, args: {{uri: x}}}}\n'


def step(name: str, *inputs: str, type_name: str = "geo.slope") -> str:
    listed = ", ".join(f'"{each}"' for each in inputs)
    return f'  - {{id: "{name}", name: {type_name}, inputs: [{listed}], args: {{units: x}}}}\n'


def chain(size: int, name: Callable[[int], str] = "@b{}".format) -> list[str]:
    return [source(name(0)), *(step(name(n), name(n - 1)) for n in range(1, size))]


def cycle(size: int) -> list[str]:
    return [step(f"@b{n}", f"@b{(n - 1) % size}") for n in range(size)]


def shuffled_cycle(size: int) -> list[str]:
    return random.Random(0).sample(cycle(size), size)


def many_consumers(size: int) -> list[str]:
    return [source("@b0"), *(step(f"@b{n}", "@b0") for n in range(1, size))]


def many_references(size: int) -> list[str]:
    names = [f"@b{n}" for n in range(size)]
    return [*map(source, names), step("@all", *names)]


def one_id(size: int) -> list[str]:
    return [step("@same", "@same")] * size


def mistyped_codes(size: int) -> list[str]:
    return [step(f"@step_{n}", f"@stpe_{n - 1}") for n in range(size)]


def uuid_form(size: int) -> list[str]:
    return chain(size, "019cf4bc-0000-7000-8000-{:012x}".format)


def many_types(size: int) -> list[str]:
    steps = (step(f"@b{n}", f"@b{n - 1}", type_name=f"geo.t{n}") for n in range(1, size))
    return [source("@b0"), *steps]


SHAPES = {
    "one long chain": (chain, 10_000),
    "one long cycle": (cycle, 10_000),
    "one long cycle, shuffled": (shuffled_cycle, 10_000),
    "a source with many consumers": (many_consumers, 10_000),
    "a block with many references": (many_references, 10_000),
    "many blocks with one id": (one_id, 10_000),
    "distinct mistyped codes": (mistyped_codes, 10_000),
    "UUID form": (uuid_form, 10_000),
    "many block types": (many_types, 2_000),
}


def write(shape: Callable[[int], list[str]], size: int, folder: Path) -> Path:
    """The pipeline, in a folder of its own with its blocks and settings."""
    shutil.copytree(COLLECTION, folder / "collection")
    (folder / "spade-logic.toml").write_text('blocks = ["collection"]\n')
    slope = (COLLECTION / "blocks" / "slope.yaml").read_text()
    for n in range(size if shape is many_types else 0):
        manifest = slope.replace("geo.slope", f"geo.t{n}")
        (folder / "collection" / "blocks" / f"t{n}.yaml").write_text(manifest)
    path = folder / "p.yaml"
    path.write_text("name: shape\nblocks:\n" + "".join(shape(size)))
    return path
