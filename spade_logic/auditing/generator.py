"""Seeded pipelines, valid and broken, built from the known block types."""

import json
import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from spade_logic.checking.project import Project
from spade_logic.documents.manifest import Manifest
from spade_logic.rulebook.interface import FITS
from spade_logic.support.errors import UsageError

Block = dict[str, Any]
_SAMPLES: dict[str, list[object]] = {
    "string": ["auto", "", "CSV", "GeoTIFF", "GeoJSON"],
    "number": [1, 2.5, 512],
    "boolean": [True, False],
}


class _Output(NamedTuple):
    block: str
    name: str
    type: str


def generate(project: Project, count: int, seed: int) -> Iterator[str]:
    """Pipelines as YAML. All are built to be valid, and every second then gets 1 to 3 mistakes."""
    manifests = project.catalog.everything
    if not manifests:
        raise UsageError("there are no block types to generate pipelines from")
    fits = {(str(output), str(port)) for output, port in project.all_types.rows(FITS)}
    for number in range(count):
        builder = _Builder(manifests, fits, random.Random(f"{seed}/{number}"))
        builder.extend([], builder.rng.randint(2, 8), depth=0)
        for _ in range(builder.rng.randint(1, 3) if number % 2 and builder.blocks else 0):
            builder.add_mistake()
        listed = "".join(
            f"\n  - {json.dumps(block, ensure_ascii=False)}" for block in builder.blocks
        )
        yield f"name: generated-{number}\nblocks:{listed or ' []'}\n"


class _Builder:
    def __init__(
        self, manifests: dict[str, Manifest], fits: set[tuple[str, str]], rng: random.Random
    ) -> None:
        self.manifests = manifests
        self.fits = fits
        self.rng = rng
        self.blocks: list[Block] = []

    def extend(self, outputs: list[_Output], size: int, depth: int) -> list[_Output]:
        """Adds blocks that use these outputs. A map that no reduce can close is removed."""
        for _ in range(size):
            start = len(self.blocks)
            fanned = self.add("map", outputs) if depth < 5 and self.rng.random() < 0.3 else []
            if fanned:
                inside = self.extend(fanned, self.rng.randint(1, 2), depth + 1)
                made = self.add("reduce", inside[-2:])
                del self.blocks[len(self.blocks) if made else start :]
            else:
                made = self.add("standard", outputs, must_consume=depth > 0)
            outputs = outputs + made
        return outputs

    def add(self, kind: str, outputs: list[_Output], must_consume: bool = False) -> list[_Output]:
        names = [name for name, manifest in self.manifests.items() if manifest.kind == kind]
        must_consume = must_consume or kind == "reduce" or bool(outputs and self.rng.random() < 0.7)
        for name in self.rng.sample(names, min(len(names), 40)):
            manifest = self.manifests[name]
            ports = [port for port in manifest.inputs if port.type not in _SAMPLES]
            choices = [[o for o in outputs if (o.type, port.type) in self.fits] for port in ports]
            if all(choices) and (ports or not must_consume):
                inputs: list[object] = []
                for port, fitting in zip(ports, choices, strict=True):
                    source = self.rng.choice(fitting[-3:])
                    explicit = {"block": source.block, "output": source.name, "as": port.name}
                    inputs.append(
                        source.block if len(ports) == 1 and self.rng.random() < 0.6 else explicit
                    )
                scalars = [port for port in manifest.inputs if port.type in _SAMPLES]
                args = {port.name: self.rng.choice(_SAMPLES[port.type]) for port in scalars}
                code = f"@b{len(self.blocks)}"
                self.blocks.append({"id": code, "name": name, "inputs": inputs, "args": args})
                return [_Output(code, port.name, port.type) for port in manifest.outputs]
        return []

    def add_mistake(self) -> None:
        rng = self.rng
        block, other = rng.choice(self.blocks), rng.choice(self.blocks)
        explicit = [each for b in self.blocks for each in b["inputs"] if isinstance(each, dict)]
        reference, arg = rng.choice(explicit or [{}]), rng.choice([*block["args"], "extra"])
        mistakes: list[Callable[[], object]] = [
            lambda: block["inputs"].append(other["id"]),
            lambda: block["inputs"].insert(0, rng.choice(self.blocks)["id"]),
            lambda: block["inputs"].append(rng.choice(["@missing", {"output": "out"}])),
            lambda: block["inputs"].append(dict(reference)),
            lambda: block["inputs"].clear(),
            lambda: [each.pop("as", None) for each in explicit],
            lambda: reference.update({rng.choice(["as", "output"]): "wrong"}),
            lambda: reference.update(block=other["id"]),
            lambda: block["args"].pop(arg, None),
            lambda: block["args"].update({arg: rng.choice([None, "5", 7, [1]])}),
            lambda: block.update(id=rng.choice([other["id"], "@bad-code"])),
            lambda: block.update(name=rng.choice(list(self.manifests))),
            lambda: block.update(rng.choice([{"name": "no.such"}, {"note": 1}, {"version": "9"}])),
            lambda: rng.shuffle(self.blocks),
            lambda: self.blocks[1:] and self.blocks.pop(),
        ]
        rng.choice(mistakes)()
