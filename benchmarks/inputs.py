"""inputs.py FOLDER: derive the benchmarks' other inputs from the workloads in FOLDER/written.

The workloads give one value to every arg of a kind, which many blocks would refuse. FOLDER/running
gets the same pipelines with values that run.
"""

import re
import shutil
import sys
from pathlib import Path

import spade_logic

# Args that have neither a default nor choices, and that take only a certain form.
_SAMPLES = {"uri": '"/data/scene.tif"', "target_crs": '"EPSG:4326"'}
_BLOCK = "  - id: "
_ARG = re.compile(r"(?m)^      (\w+): (.*)")


def known_values() -> dict[tuple[str, str], str]:
    """As YAML, by type and arg: the default, or else the first choice."""
    types = spade_logic.load()
    choices = types.query("choices(Type, Arg, Text)")
    defaults = types.query("default_text(Type, Arg, Text)")
    values = {(r["Type"], r["Arg"]): f'"{r["Text"].split(", ")[0]}"' for r in choices}
    return values | {(row["Type"], row["Arg"]): row["Text"] for row in defaults}


def with_values_that_run(text: str, values: dict[tuple[str, str], str]) -> str:
    def mended(block: str) -> str:
        type_name = re.search(r"name: (\S+)", block)[1]

        def line(arg: re.Match[str]) -> str:
            return (
                f"      {arg[1]}: {values.get((type_name, arg[1]), _SAMPLES.get(arg[1], arg[2]))}"
            )

        return _ARG.sub(line, block)

    head, *blocks = text.split(_BLOCK)
    return _BLOCK.join([head, *map(mended, blocks)])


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


def derive(original: Path, name: str, change) -> None:
    """A changed copy beside the original, with its bindings."""
    text = change(original.read_text())
    lines = original.with_suffix(".lock.yaml").read_text().splitlines(keepends=True)
    original.with_name(f"{name}.yaml").write_text(text)
    original.with_name(f"{name}.lock.yaml").write_text("".join(lines[: text.count(_BLOCK) + 1]))


def main(folder: Path) -> None:
    written, running, values = folder / "written", folder / "running", known_values()
    shutil.copytree(written, running, ignore=shutil.ignore_patterns("spade"))
    for path in running.rglob("*.yaml"):
        if not path.name.endswith(".lock.yaml"):
            path.write_text(with_values_that_run(path.read_text(), values))
    for each in written, running:
        derive(each / "large.yaml", "thousand", first_thousand)
        for size in "small", "thousand", "large":
            derive(each / f"{size}.yaml", f"{size}-typo", last_reference_mistyped)
            derive(each / f"{size}.yaml", f"{size}-keys", keys_misspelt)
            derive(each / f"{size}.yaml", f"{size}-mistakes", full_of_mistakes)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
