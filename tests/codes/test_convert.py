import json
import shutil
from pathlib import Path

import pytest
from kit import FILE, STEP, UUID_A, UUID_B, UUID_C, lock, pipeline, write
from test_spade_material import BLOCKS, SHARED

import spade_logic

VERSION_4 = UUID_C.replace("-7", "-4")
WITH_CODES = """\
name: p  # kept
blocks:
  - id: "@file"  # first
    name: demo.file
    args: {of: A}
  - {id: "@file_2", name: demo.file}
  - id: C
    name: demo.join
    inputs: ["@file", {block: "@file_2", output: out}]
""".replace("of: A", f"of: {UUID_A}").replace("id: C", f"id: {VERSION_4}")
WITH_UUIDS = WITH_CODES.replace('"@file"', UUID_A).replace('"@file_2"', UUID_B)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_round_trip(run, end):
    path = write("p.yaml", WITH_UUIDS.replace("\n", end).encode("utf-8-sig"))
    before = path.read_bytes()
    assert f"{VERSION_4} stays as it is" in run("convert", path, "--to", "codes", "--write").out
    assert path.read_bytes() == WITH_CODES.replace("\n", end).encode("utf-8-sig")
    assert Path("p.lock.yaml").read_text().endswith(lock(file=UUID_A, file_2=UUID_B))
    assert run("convert", path, "--to", "uuids").out.encode() == before
    run("convert", path, "--to", "uuids", "--write")
    assert path.read_bytes() == before


def test_printing_writes_nothing(run):
    write("p.yaml", WITH_UUIDS)
    code, out, err = run("convert", "p.yaml", "--to", "codes")
    assert (code, out, "only with --write" in err) == (0, WITH_CODES, True)
    assert (Path("p.yaml").read_text(), Path("p.lock.yaml").exists()) == (WITH_UUIDS, False)


def test_a_code_without_a_uuid_gets_one_only_when_it_can_be_kept(run):
    write("p.yaml", pipeline(FILE, STEP))
    code, out, err = run("convert", "p.yaml", "--to", "uuids")
    assert (code, out, "p.yaml:3:10: @a has no UUID yet" in err) == (1, "", True)
    assert "@" not in spade_logic.convert("p.yaml", "uuids", write=True).text
    assert spade_logic.convert("p.yaml", "codes").text == pipeline(FILE, STEP)


def test_every_spelling_of_a_uuid_gets_its_code_and_no_code_is_taken_twice():
    step = f"{{id: {UUID_B}, name: demo.step, inputs: [{UUID_A.replace('-', '')}, {UUID_C}]}}"
    write("p.yaml", pipeline(f"{{id: {UUID_A.upper()}, name: x.2-d}}", step))
    write("p.lock.yaml", lock(step=UUID_C[:-1] + "d"))
    assert spade_logic.convert("p.yaml", "codes").text == pipeline(
        '{id: "@_2_d", name: x.2-d}',
        f'{{id: "@step_2", name: demo.step, inputs: ["@_2_d", {UUID_C}]}}',
    )


def test_a_uuid_that_an_alias_brings_in_stays():
    blocks = f"{{id: {UUID_A}, name: demo.file}}", f"{{<<: *step, id: {UUID_B}}}"
    text = f"x-step: &step {{name: demo.step, inputs: [{UUID_A}]}}\n" + pipeline(*blocks)
    write("p.yaml", text)
    assert spade_logic.convert("p.yaml", "codes").text == text.replace(UUID_B, '"@step"')


def test_json_stays_json():
    blocks = [{"id": UUID_A, "name": "demo.file"}, {"id": UUID_B, "name": "x", "inputs": [UUID_A]}]
    text = json.dumps({"name": "p", "blocks": blocks}, indent=2)
    write("p.json", text)
    coded = spade_logic.convert("p.json", "codes", write=True).text
    assert json.loads(coded)["blocks"][1]["inputs"] == ["@file"]
    assert spade_logic.convert("p.json", "uuids").text == text


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")
def test_real_pipelines_keep_their_wiring_and_uuids():
    shutil.copytree(SHARED / "conformance" / "pipelines", "real", copy_function=shutil.copyfile)
    paths = [each for each in Path("real").glob("*.yaml") if ".lock" not in each.suffixes]

    def wiring():
        loaded = spade_logic.load("real", blocks=BLOCKS)
        wires = "wire(S, Output, B, Input) & uuid(S, From) & uuid(B, To)"
        rows = loaded.query(wires) + loaded.query("uuid(B, Id) & has_type(B, Type)")
        return sorted(str([each for each in row.items() if len(each[0]) > 1]) for row in rows)

    for path in paths:
        spade_logic.lock(path)
    before = wiring()
    as_uuids = [spade_logic.convert(path, "uuids").text for path in paths]
    as_codes = [spade_logic.convert(path, "codes", write=True).text for path in paths]
    assert (len(paths), all('id: "@' in text for text in as_codes), wiring()) == (93, True, before)
    assert [spade_logic.convert(path, "uuids", write=True).text for path in paths] == as_uuids
    assert wiring() == before
