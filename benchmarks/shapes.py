"""Pipelines of awkward shapes, at any size, over the example blocks."""

import random
import shutil
from collections.abc import Callable
from math import isqrt
from pathlib import Path

COLLECTION = Path(__file__).resolve().parents[1] / "examples" / "collection"


def source(name: str) -> str:
    return f'  - {{id: "{name}", name: geo.read_raster, args: {{uri: x}}}}\n'


def step(name: str, *inputs: str, type_name: str = "geo.slope") -> str:
    listed = ", ".join(f'"{each}"' for each in inputs)
    return (
        f'  - {{id: "{name}", name: {type_name}, inputs: [{listed}], args: {{units: degrees}}}}\n'
    )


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


def block(name: str, type_name: str, inputs: str, args: str = "") -> str:
    return f'  - {{id: "{name}", name: geo.{type_name}, inputs: [{inputs}], args: {{{args}}}}}\n'


def fan_out(n: int, origin: str) -> list[str]:
    tile = block(f"@t{n}", "tile", f'"{origin}"', "size: 1")
    return [tile, block(f"@m{n}", "each", f'"@t{n}"')]


def unclosed_maps(size: int) -> list[str]:
    maps = (line for n in range(1, size) for line in fan_out(n, f"@m{n - 1}"))
    return [source("@m0"), *maps]


def nested_maps(size: int) -> list[str]:
    origins = [f"@m{size - 1}", *(f"@r{n}" for n in range(1, size - 1))]
    reduces = (block(f"@r{n}", "mosaic", f'"{origin}"') for n, origin in enumerate(origins, 1))
    return [*unclosed_maps(size), *reduces]


def maps_in_a_row(size: int) -> list[str]:
    lines = [source("@r0")]
    for n in range(1, size):
        lines += [*fan_out(n, f"@r{n - 1}"), step(f"@s{n}", f"@m{n}")]
        lines.append(block(f"@r{n}", "mosaic", f'"@s{n}"'))
    return lines


def many_maps_into_one(size: int) -> list[str]:
    maps = (line for n in range(size) for line in fan_out(n, "@b0"))
    return [source("@b0"), *maps, step("@all", *(f"@m{n}" for n in range(size)))]


def explicit_references(size: int, more: str = "") -> list[str]:
    names = [f"@b{n}" for n in range(size)]
    listed = ", ".join(f'{{block: "{name}", output: raster{more}}}' for name in names)
    return [*map(source, names), block("@all", "clip", listed)]


def aimed_references(size: int) -> list[str]:
    return explicit_references(size, ", as: source")


def one_source_many_times(size: int) -> list[str]:
    return [source("@b0"), step("@all", *["@b0"] * size)]


def dense_cycle(size: int) -> list[str]:
    """`size` counts references."""
    names = [f"@b{n}" for n in range(isqrt(size))]
    return [step(name, *(other for other in names if other != name)) for name in names]


def many_cycles(size: int) -> list[str]:
    return [step(f"@b{n}", f"@b{n ^ 1}") for n in range(size)]


def between_self_loops(size: int) -> list[str]:
    last = step("@last", f"@b{size - 1}", "@last")
    return [*reversed(chain(size)[1:]), step("@b0", "@b0"), last]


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
    "nested maps": (nested_maps, 10_000),
    "nested maps, none closed": (unclosed_maps, 10_000),
    "maps in a row": (maps_in_a_row, 2_500),
    "many maps that feed one block": (many_maps_into_one, 5_000),
    "a block with many explicit references": (explicit_references, 10_000),
    "many references aimed at one input": (aimed_references, 10_000),
    "one source listed many times": (one_source_many_times, 10_000),
    "a dense cycle": (dense_cycle, 10_000),
    "many short cycles": (many_cycles, 10_000),
    "a chain between two self-loops": (between_self_loops, 10_000),
}
VALID = {chain, many_consumers, uuid_form, many_types, maps_in_a_row}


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
