import codecs
import json
import random
from itertools import permutations
from operator import contains
from pathlib import Path

import pytest
import yaml
from kit import EXAMPLES, FILE, UUID_A, lock, pipeline, seeds, write

import spade_logic

pytestmark = pytest.mark.usefixtures("demo")

FIRST = '  - id: "@a"\n    name: demo.file'
NEW = '  - id: "@step"\n    name: demo.step\n    inputs: ["@a"]'
INLINE = '{id: "@step", name: demo.step, inputs: ["@a"]}'
IN_JSON = '{"id": "@step", "name": "demo.step", "inputs": ["@a"]}'
JSON_FILE = '{"id": "@a", "name": "demo.file"}'


def last_block(path="p.yaml"):
    return yaml.safe_load(Path(path).read_bytes())["blocks"][-1]


def files():
    return {path.name: path.read_bytes() for path in Path().glob("p.*")}


def test_a_pipeline_grows_from_no_file(run):
    blocks = "--blocks", EXAMPLES / "collection"
    manifest = (EXAMPLES / "collection/blocks/hillshade.yaml").read_text()
    write("blocks/hillshade.yaml", manifest.replace("from north.", "from north. Default 315."))
    run("add", "p.yaml", "geo.read_raster", "--arg", "uri=s3://a/b.tif", "--id", "dem", *blocks)
    added = run("add", "p.yaml", "geo.hillshade", *blocks)
    assert added.out == (
        "Added @hillshade (geo.hillshade)\n  @dem.raster -> source\n  defaults: azimuth: 315\n"
        "Wrote p.lock.yaml\nWrote p.yaml\n"
    )
    assert Path("p.yaml").read_text() == (
        'name: p\nversion: "1.0"\nblocks:\n'
        '  - id: "@dem"\n    name: geo.read_raster\n    args:\n      uri: "s3://a/b.tif"\n\n'
        '  - id: "@hillshade"\n    name: geo.hillshade\n    inputs: ["@dem"]\n'
        "    args:\n      azimuth: 315\n"
    )
    assert run("check", "p.yaml", "--locked", "--strict", *blocks).code == 0


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"blocks:\n{FIRST}", f"blocks:\n{FIRST}\n\n{NEW}"),
        (
            f"blocks:\n{FIRST} # é\n    # a\n# b\nname: p\n",
            f"blocks:\n{FIRST} # é\n    # a\n\n{NEW}\n# b\nname: p\n",
        ),
        (
            f"blocks:\n  - {FILE} # a\n---\nb: 1\n",
            f"blocks:\n  - {FILE} # a\n  - {INLINE}\n---\nb: 1\n",
        ),
        (
            'blocks:\n-   &a\n    id: "@a"\n    name: demo.file\n',
            'blocks:\n-   &a\n    id: "@a"\n    name: demo.file\n\n-   id: "@step"\n'
            '    name: demo.step\n    inputs: ["@a"]\n',
        ),
        (f"x-a: &a {FILE}\nblocks:\n  - *a\n", f"x-a: &a {FILE}\nblocks:\n  - *a\n\n{NEW}\n"),
        (
            f"blocks:\n{FIRST}\n    x: |+\n      # a\n\nname: p\n",
            f"blocks:\n{FIRST}\n    x: |+\n      # a\n\n{NEW}\nname: p\n",
        ),
        (f"blocks: [{FILE}] # a\n", f"blocks: [{FILE}, {INLINE}] # a\n"),
        (f"blocks: [\n  {FILE}, # a\n]\n", f"blocks: [\n  {FILE}, # a\n  {INLINE},\n]\n"),
        (f'{{"blocks": [\n  {JSON_FILE}\n]}}', f'{{"blocks": [\n  {JSON_FILE},\n  {IN_JSON}\n]}}'),
    ],
)
def test_the_layout_stays(run, before, after, line_end):
    path = write("p.yaml", before.replace("\n", line_end).encode())
    assert run("add", path, "demo.step").code == 0
    assert path.read_bytes().decode() == after.replace("\n", line_end)


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_the_encoding_stays(run, mark, encoding):
    path = write("p.yaml", mark + f"# é😀\nblocks:\n{FIRST}\n".encode(encoding))
    run("add", path, "demo.step")
    assert path.read_bytes() == mark + f"# é😀\nblocks:\n{FIRST}\n\n{NEW}\n".encode(encoding)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# mine",
        "---\n",
        "name: p",
        "name: p\nblocks:\n",
        "blocks: [] # mine\n",
        "blocks:\n  -\n",
        "{}",
        "blocks: ~",
        "{name: p, blocks: []}",
    ],
)
def test_a_file_with_no_block_yet(run, text):
    assert run("add", write("p.yaml", text), "demo.file").code == 0
    assert last_block() == {"id": "@file", "name": "demo.file"}
    assert ("# mine" in Path("p.yaml").read_text()) == ("# mine" in text)


def test_a_new_json_file_is_json(run):
    run("add", "p.json", "demo.file")
    run("add", "p.json", "demo.step")
    assert json.loads(Path("p.json").read_text())["blocks"][1]["inputs"] == ["@file"]


@pytest.mark.parametrize("given", [[], ["--from", UUID_A.upper()], ["--from", "@old"]])
def test_a_source_with_a_uuid(run, given):
    write("p.yaml", pipeline(f"{{id: {UUID_A}, name: demo.file}}"))
    write("p.lock.yaml", lock(old=UUID_A))
    run("add", "p.yaml", "demo.step", *given)
    assert last_block()["inputs"] == [UUID_A]
    assert run("check", "p.yaml", "--locked").code == 0


@pytest.mark.parametrize(
    "text",
    ["010", "null", "true", "", "a: b # c", 'x"\n- {y}\\', "@a", "*é\x1b", "a=b", "2020-01-01"],
)
def test_text_stays_text(run, text):
    args = "--arg", f"label={text}", "--arg", "size=2.5", "--arg", "fast=true"
    assert run("add", "p.yaml", "demo.tuned", *args).code == 0
    assert last_block()["args"] == {"size": 2.5, "label": text, "fast": True}


SOURCES = pipeline(
    *(
        f'{{id: "@{name}", name: demo.{name}}}'
        for name in ("raster", "vector", "pair", "bundle", "file", "files")
    )
)


@pytest.mark.parametrize(
    ("type_name", "sources", "inputs"),
    [
        (
            "demo.clip",
            ["@vector", "raster"],
            [("@raster", "out", "source"), ("@vector", "out", "boundary")],
        ),
        (
            "demo.paint",
            ["@file", "@raster"],
            [("@raster", "out", "source"), ("@file", "out", "palette")],
        ),
        ("demo.diff", ["@file", "@raster"], [("@file", "out", "old"), ("@raster", "out", "new")]),
        (
            "demo.diff",
            ["new=@file", "@raster"],
            [("@raster", "out", "old"), ("@file", "out", "new")],
        ),
        (
            "demo.join",
            ["@pair.second", "@pair"],
            [("@pair", "second", "a"), ("@pair", "first", "b")],
        ),
        (
            "demo.triple",
            ["@file", "@vector", "c=@raster"],
            [("@raster", "out", "c"), ("@file", "out", "a"), ("@vector", "out", "b")],
        ),
        ("demo.pack", ["@bundle"], [("@bundle", "data"), ("@bundle", "tree")]),
    ],
)
def test_wiring(run, type_name, sources, inputs):
    run("add", write("p.yaml", SOURCES), type_name, *(f"--from={each}" for each in sources))
    assert [tuple(each.values()) for each in last_block()["inputs"]] == inputs
    assert run("check", "p.yaml", "--strict").code == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("demo.load", "to connect @files to input table, first add"),
        ("demo.gone", 'no block type "demo.gone"'),
        ("gdal.raster", "for input source, --from can name @file, @bundle, @pair, @raster\n"),
        (
            "demo.stats --from @raster",
            '@raster.out has format "GeoTIFF", which input table cannot',
        ),
        ("demo.join --from @file", "needs a --from for each of its inputs: a, b"),
        ("demo.step --from @file --from @raster", "has no input left for @raster"),
        ("demo.file --from @file", "@file does not fit demo.file"),
        ("demo.step --from @flie", "did you mean @file?"),
        ("demo.step --from @pair.third", "it has second, first"),
        ("demo.step --from x=@pair", "it has src"),
        ("demo.tuned --arg label=x", "no default for size, fast"),
        ("demo.fetch --arg url=x", "did you mean uri?"),
        ("demo.fetch --arg uri=\udcff", "not valid UTF-8"),
        ("demo.fetch --arg uri", "NAME=VALUE"),
        ("demo.tuned --arg label=x --arg size=big --arg fast=true", "error[arg-type]"),
        ("demo.file --id @file", "already has a block @file"),
        ("demo.file --id a-b", "try @a_b"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(run, arguments, said):
    write("p.yaml", SOURCES)
    code, _, err = run("add", "p.yaml", *arguments.split())
    assert code and said in err
    assert files() == {"p.yaml": SOURCES.encode()}


@pytest.mark.parametrize(
    "text",
    [
        f"x-b: &b [{FILE}]\nblocks: *b\n",
        f"blocks: &b [{FILE}]\nx-b: *b\n",
        f"blocks:\n{FIRST}\n    x: |\n      text",
        "on: push\njobs: {}\n",
        "id: a.b\ninputs: {}\n",
        "[1]",
        "null\n",
        "blocks: text\n",
        "blocks: [\n",
    ],
)
def test_a_file_that_cannot_take_a_block_is_left_alone(run, text):
    code, _, err = run("add", write("p.yaml", text), "demo.file")
    assert code == 1 and err.startswith("Error: p.yaml:")
    assert files() == {"p.yaml": text.encode()}


def test_a_map_is_added_before_its_reduce_and_old_faults_do_not_matter(run):
    write("p.yaml", pipeline('{id: "@range", name: demo.tuned}'))
    code, out, _ = run("add", "p.yaml", "demo.range")
    assert code == 0 and "add a reduce after @range_2" in out and "missing-arg" not in out


def test_sources_are_moved_until_each_has_an_input():
    plain, raster = {"type": "file"}, {"type": "file", "format": "GeoTIFF"}
    manifests = {
        "t.any": {"outputs": {"out": plain}},
        "t.vector": {"outputs": {"out": {"type": "file", "format": "GeoJSON"}}},
        "t.mix": {"inputs": {"a": plain, "b": plain, "c": raster, "d": raster}},
    }
    write("p.yaml", pipeline('{id: "@any", name: t.any}', '{id: "@v", name: t.vector}'))
    spade_logic.add("p.yaml", "t.mix", sources=["@any", "@any", "@v", "@v"], manifests=manifests)
    assert [each["block"] for each in last_block()["inputs"]] == ["@v", "@v", "@any", "@any"]


@pytest.mark.parametrize("seed", seeds(4, 60))
def test_each_source_gets_an_input_exactly_if_some_assignment_exists(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 6)
    fitting = [rng.sample(range(size), rng.randint(1, min(3, size))) for _ in range(size)]
    manifests = {"t.join": {"inputs": {f"in{n}": {"type": f"t{n}"} for n in range(size)}}}
    for at, inputs in enumerate(fitting):
        manifests[f"t.s{at}"] = {"outputs": {f"out{n}": {"type": f"t{n}"} for n in inputs}}
    write("p.yaml", pipeline(*(f'{{id: "@s{at}", name: t.s{at}}}' for at in range(size))))
    sources = [f"@s{at}" for at in range(size)]
    if any(all(map(contains, fitting, order)) for order in permutations(range(size))):
        spade_logic.add("p.yaml", "t.join", sources=sources, manifests=manifests)
        used = [each if isinstance(each, str) else each["block"] for each in last_block()["inputs"]]
        assert sorted(used) == sources
    else:
        with pytest.raises(spade_logic.InputError, match=r"no input left|needs a --from"):
            spade_logic.add("p.yaml", "t.join", sources=sources, manifests=manifests)


@pytest.mark.parametrize("stays_free", [{}, {"folder": {"type": "directory"}}])
def test_one_source_too_many_is_named_even_for_a_type_with_many_inputs(stays_free):
    plain = {"type": "file"}
    manifests = {
        "t.any": {"outputs": {"out": plain}},
        "t.wide": {"inputs": {f"in{n}": plain for n in range(40)} | stays_free},
    }
    sources = [f"@s{n}" for n in range(41)]
    write("p.yaml", pipeline(*(f'{{id: "{code}", name: t.any}}' for code in sources)))
    with pytest.raises(spade_logic.InputError, match="no input left for @s40"):
        spade_logic.add("p.yaml", "t.wide", sources=sources, manifests=manifests)


def test_from_python():
    change = spade_logic.add("p.yaml", "demo.tuned", args={"size": 2, "label": 7, "fast": False})
    assert change.wrote == ["p.lock.yaml", "p.yaml"]
    assert last_block()["args"] == {"size": 2, "label": "7", "fast": False}
    spade_logic.add(Path("p.yaml"), "demo.step", sources="@tuned", code="@next")
    assert last_block() == {"id": "@next", "name": "demo.step", "inputs": ["@tuned"]}
    with pytest.raises(spade_logic.InputError, match="no default for uri"):
        spade_logic.add("p.yaml", "demo.fetch")
    with pytest.raises(spade_logic.InputError, match="folder does not exist"):
        spade_logic.add("nowhere/p.yaml", "demo.file")
