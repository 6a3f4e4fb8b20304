"""inputs.py FOLDER: derive the shorter and the faulty inputs from the workloads in FOLDER."""

import re
import shutil
import sys
from pathlib import Path

_BLOCK = "  - id: "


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
    derive(folder / "large.yaml", "thousand", first_thousand)
    for size in "small", "thousand", "large":
        derive(folder / f"{size}.yaml", f"{size}-typo", last_reference_mistyped)
        derive(folder / f"{size}.yaml", f"{size}-keys", keys_misspelt)
        derive(folder / f"{size}.yaml", f"{size}-mistakes", full_of_mistakes)
    shutil.copytree(folder / "batch", folder / "batch-typos")
    for path in (folder / "batch-typos").glob("*[0-9].yaml"):
        path.write_text(last_reference_mistyped(path.read_text()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
