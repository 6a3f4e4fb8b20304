import json
import random
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from kit import COMMAND, DEMO, ENGINES, ROOT, UUID_A, UUID_B, UUID_C, lock, pipeline, process, write

import spade_logic
from spade_logic.comparing.comparison import comparison_model

pytestmark = pytest.mark.usefixtures("demo")
UUIDS = {code: f"0190aaaa-0000-7000-8000-{ord(code):012x}" for code in "abcdmrsxy"}
A = '{id: "@a", name: demo.fetch, args: {uri: "s3://one"}}'
B = '{id: "@b", name: demo.fetch, args: {uri: "s3://two"}}'
JOIN = (
    '{id: "@c", name: demo.join, inputs: '
    '[{block: "@a", output: out, as: a}, {block: "@b", output: out, as: b}]}'
)
SWAPPED = JOIN.replace("as: a", "as: z").replace("as: b", "as: a").replace("as: z", "as: b")
LAST = '{id: "@d", name: demo.step, inputs: ["@c"]}'
BASE = [A, B, JOIN, LAST]


def sides(old, new, old_uuids=UUIDS, new_uuids=UUIDS):
    for name, blocks, uuids in ("old", old, old_uuids), ("new", new, new_uuids):
        write(f"{name}.yaml", pipeline(*blocks))
        write(f"{name}.lock.yaml", lock(**uuids) if uuids else "")


def compared(*versions, **uuids):
    sides(*versions, **uuids)
    (file,) = spade_logic.diff("old.yaml", "new.yaml").files
    return file


def runs(file):
    return " ".join(f"{each.block}={each.run.replace(' ', '_')}" for each in file.blocks)


def changes(file):
    return [(each.block, *change) for each in file.blocks for change in each.changes]


def replaced(blocks, old, new):
    return [block.replace(old, new) for block in blocks]


def test_layout_order_and_spelling_are_no_difference(run):
    spelled = JOIN.replace(", as: a", "").replace("[{", "[ {") + "  # the same wiring"
    sides(BASE, [LAST.replace('"@c"]', '{block: "@c", output: out}]'), spelled, B, A])
    same = 0, "No difference in 1 pipeline.\n", ""
    assert run("diff", "old.yaml", "new.yaml", "--select=spade") == same


@pytest.mark.parametrize(("args", "expected"), [("{}", "runs"), ("null", "cached")])
def test_empty_args_have_another_key_than_none(args, expected):
    file = compared(BASE, replaced(BASE, "demo.step,", f"demo.step, args: {args},"))
    assert runs(file) == f"@a=cached @b=cached @c=cached @d={expected}"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_changed_arg_runs_its_block_and_may_run_what_follows(run, engine):
    sides(BASE, replaced(BASE, "one", "three"))
    assert run("diff", "old.yaml", "new.yaml", "--engine", engine) == (
        1,
        "new.yaml (from old.yaml): changed\n"
        "  changed @a (demo.fetch)\n"
        '    arg uri: "s3://one" -> "s3://three"\n'
        "  next local run:\n"
        "    runs: @a (a change in its args)\n"
        "    may run: @c, @d (if a source gives other bytes)\n"
        "    cached: @b\n"
        "\nOnly a local spade run has a cache. In the cloud, every block runs.\n"
        "1 pipeline compared: 1 changed.\n",
        "",
    )


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("{x: 1, y: a}", "{y: 'a', x: 1}", True),
        ("{x: 8}", "{x: 010}", True),
        ("{x: 1_000}", "{x: 1.0e3}", True),
        ("{x: True}", "{x: true}", True),
        ("{x: ~}", "{x: null}", True),
        ("{x: {a: 1, b: [2]}}", "{x: {b: [0x2], a: 1}}", True),
        ("{x: &v [1], y: *v}", "{x: [1], y: [1]}", True),
        ("{x: 2020-1-1}", "{x: 2020-01-01T00:00:00.0Z}", True),
        ("{x: 2020-01-01}", "{x: 2020-01-01T00:00:00+01:00}", False),
        ("{x: {1: a}}", "{x: {'1': a}}", False),
        ("{x: 8}", "{x: '!!number 8'}", False),
        ("{x: [a, b]}", "{x: ['a\", !!string \"b']}", False),
        pytest.param(*["{x: " + "[" * 60 + "a" + "]" * 60 + "}"] * 2, True, id="deep"),
        ("{x: 1000000}", "{x: 1e6}", False),
        ("{x: 1}", "{x: '1'}", False),
        ("{x: true}", "{x: 'true'}", False),
        ("{x: 2020-01-01}", "{x: '2020-01-01'}", False),
        ("{x: [1, 2]}", "{x: [2, 1]}", False),
        ("{x: []}", "{x: {}}", False),
        ("{x: 9007199254740993}", "{x: 9007199254740992}", False),
        ("{x: 1}", "{x: 1, y: null}", False),
    ],
)
def test_args_count_as_spade_writes_them(old, new, same):
    file = compared(*([f'{{id: "@a", name: demo.file, args: {args}}}'] for args in (old, new)))
    assert (runs(file), file.status) == (
        ("@a=cached", "unchanged") if same else ("@a=runs", "changed")
    )


def following_the_advice(run):
    """The forecast once the command that diff prints has been run."""
    (command,) = re.findall("run: spade-logic (.*)", run("diff", "old.yaml", "new.yaml").out)
    assert run(*shlex.split(command)).code == 0
    assert run("diff", "old.yaml", "new.yaml", "--fail-on=stale").code == 0
    return runs(spade_logic.diff("old.yaml", "new.yaml").files[0])


def test_swapped_inputs_are_stale_and_the_text_says_how_to_force_the_run(run):
    file = compared(BASE, [A, B, SWAPPED, LAST])
    assert runs(file) == "@a=cached @b=cached @c=stale @d=cached"
    assert changes(file) == [
        ("@c", "input", "a", "@a.out", "@b.out"),
        ("@c", "input", "b", "@b.out", "@a.out"),
    ]
    assert run("diff", "old.yaml", "new.yaml", "--fail-on=stale").code == 1
    assert following_the_advice(run) == "@a=cached @b=cached @c=runs @d=may_run"


def test_the_source_to_renew_is_the_one_with_the_fewest_readers():
    other = '{id: "@s", name: demo.step, inputs: ["@a"]}'
    assert compared([A, B, JOIN, other], [A, B, SWAPPED, other]).blocks[2].renew == ("@b",)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([A], [A.replace("args", "secrets: {db: live}, args")]),
        ([A, B, JOIN], [A, B, JOIN, SWAPPED.replace("@c", "@d")]),
    ],
)
def test_no_renewal_is_advised_where_none_would_help(old, new):
    assert (compared(old, new).blocks[-1].run, compared(old, new).blocks[-1].renew) == ("stale", ())
    text = spade_logic.diff("old.yaml", "new.yaml").text
    assert ("--renew" in text, "no new UUID makes" in text) == (False, True)


MAPPED = [
    A,
    '{id: "@m", name: demo.split, inputs: ["@a"]}',
    '{id: "@s", name: demo.step, inputs: ["@m"]}',
    '{id: "@r", name: demo.reduce, inputs: ["@s"]}',
]


def test_new_files_under_old_names_may_be_stale_below_a_map(run):
    file = compared(MAPPED, replaced(MAPPED, "one", "two"))
    assert runs(file) == "@a=runs @m=runs @s=may_be_stale @r=may_be_stale"
    assert spade_logic.diff("old.yaml", "new.yaml").stale
    assert run("diff", "old.yaml", "new.yaml", "--fail-on=stale").code == 1
    assert following_the_advice(run) == "@a=runs @m=runs @s=runs @r=may_run"


def test_a_change_beside_a_map_makes_nothing_stale(run):
    file = compared([B, *MAPPED], [B.replace("two", "three"), *MAPPED])
    assert runs(file) == "@b=runs @a=cached @m=runs @s=may_run @r=may_run"
    assert run("diff", "old.yaml", "new.yaml", "--fail-on=stale").code == 0
    assert run("diff", "old.yaml", "absent.yaml", "--fail-on=stale").code == 2


@pytest.fixture
def known(demo):
    """Settings that also supply the known.* blocks, which the example facts describe."""
    snapshot = ROOT / "rules" / "knowledge" / "examples.blocks.yaml"
    write("spade-logic.toml", f"blocks = ['{DEMO}', '{snapshot}']")


@pytest.mark.usefixtures("known")
def test_a_map_that_makes_its_own_items_is_never_stale():
    listed = ['{id: "@m", name: known.list, args: {values: "[1]"}}', *MAPPED[2:]]
    assert runs(compared(listed, replaced(listed, "[1]", "[2]"))) == "@m=runs @s=may_run @r=may_run"


@pytest.mark.usefixtures("known")
@pytest.mark.parametrize(
    ("switch", "change", "blocked_by"),
    [
        ("false", ("one", "new"), "replace"),
        ("true", ("one", "new"), None),
        ("false", ("two", "new"), None),
        ("false", ("s3://o", "s3://n"), None),
    ],
)
def test_a_write_that_may_not_overwrite_is_named_if_it_would_run_again(switch, change, blocked_by):
    args = f'{{uri: "s3://out/a.csv", replace: {switch}}}'
    old = [A, B, f'{{id: "@c", name: known.write, inputs: ["@a"], args: {args}}}']
    assert compared(old, replaced(old, *change)).blocks[2].blocked_by == blocked_by
    text = spade_logic.diff("old.yaml", "new.yaml").text
    assert ("@c fails if it runs again" in text) == bool(blocked_by)


def test_markdown_fits_a_job_summary(monkeypatch):
    monkeypatch.setattr("spade_logic.comparing.report._MOST_MARKDOWN_BYTES", 150)
    sides(BASE, [A, B, SWAPPED, LAST])
    shown, _, rest = spade_logic.diff("old.yaml", "new.yaml").markdown.partition("The rest is too")
    assert (100 < len(shown) <= 150, "wrong results for 1 block" in rest) == (True, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_no_difference():
    sides(BASE, BASE)
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "diff", "old.yaml", "new.yaml"], stdout=full, stderr=full)
    assert done.returncode == 2


def test_the_order_of_references_is_stale_only_where_it_decides_the_wiring():
    def join(template, *codes):
        listed = ", ".join(template.replace("X", code) for code in codes)
        return [A, B, f'{{id: "@c", name: demo.join, inputs: [{listed}]}}']

    plain, aimed = '{block: "@X", output: out}', '{block: "@X", output: out, as: X}'
    assert runs(compared(join(plain, *"ab"), join(plain, *"ba"))).endswith("@c=stale")
    assert compared(join(aimed, *"ab"), join(aimed, *"ba")).status == "unchanged"


def test_a_block_stays_stale_behind_a_source_that_runs():
    file = compared(BASE, [A.replace("one", "three"), B, SWAPPED, LAST])
    assert runs(file) == "@a=runs @b=cached @c=stale @d=may_run"


def test_a_rename_that_keeps_the_uuid_runs_nothing():
    file = compared(BASE, replaced(BASE, "@a", "@x"), new_uuids={**UUIDS, "x": UUIDS["a"]})
    assert changes(file) == [("@x", "id", "", "@a", "@x")]
    assert (set(runs(file).split()), file.removed) == ({f"@{c}=cached" for c in "xbcd"}, ())


@pytest.mark.parametrize("bound", [True, False])
def test_a_rename_by_hand_runs_the_blocks_that_read_it(bound):
    uuids = {code: uuid for code, uuid in UUIDS.items() if bound or code != "x"}
    file = compared(BASE, replaced(BASE, "@a", "@x"), new_uuids=uuids)
    assert runs(file) == "@x=cached @b=cached @c=runs @d=may_run"
    assert [change[:2] for change in changes(file)] == [("@x", "id"), ("@x", "uuid")]
    assert f"bind it to {UUIDS['a']}" in str(spade_logic.diff("old.yaml", "new.yaml"))


def test_a_step_of_the_same_type_elsewhere_is_no_rename():
    step = '{id: "@%s", name: demo.step, inputs: ["@%s"]}'
    file = compared([A, B, step % ("x", "a")], [A, B, step % ("y", "b")])
    assert (file.removed, file.blocks[2].was) == ((("@x", "demo.step"),), None)
    assert runs(file) == "@a=cached @b=cached @y=runs"


def test_unbound_codes():
    assert compared(BASE, BASE, old_uuids={}, new_uuids={}).status == "unchanged"
    assert compared(BASE, BASE, old_uuids={}).status == "unchanged"
    assert runs(compared(BASE, BASE, new_uuids={})) == "@a=cached @b=cached @c=runs @d=runs"
    assert process("diff", "old.yaml", "-", input=pipeline(*BASE).encode()).returncode == 0


def test_the_spelling_of_a_uuid_is_no_difference():
    blocks = f"{{id: {UUID_A}, name: demo.file}}", f"{{id: {UUID_B}, name: demo.step, inputs: [X]}}"
    old = replaced(blocks, "X", UUID_A)
    assert compared(old, replaced(old, UUID_A, UUID_A.upper())).status == "unchanged"
    assert runs(compared(old, replaced(old, UUID_A, UUID_C))) == f"{UUID_C}=cached {UUID_B}=runs"


def test_a_key_that_another_block_had_is_cached_with_other_bytes():
    file = compared(BASE, [A.replace("one", "two"), B.replace("two", "one"), JOIN, LAST])
    assert runs(file) == "@a=cached @b=cached @c=may_run @d=may_run"


def test_a_bare_reference_counts_every_output():
    def reading(reference):
        return ['{id: "@a", name: demo.bundle}', LAST.replace('"@c"', reference)]

    file = compared(reading('"@a"'), reading('{block: "@a", output: data}'))
    assert (runs(file), changes(file), file.status) == ("@a=cached @d=runs", [], "changed")


def test_maps_always_run_and_a_block_that_moves_into_one_has_another_key():
    tail = [
        '{id: "@s", name: demo.step, inputs: ["@m"]}',
        '{id: "@d", name: demo.step, inputs: ["@s"]}',
        '{id: "@r", name: demo.reduce, inputs: ["@d"]}',
    ]
    mapped = [A, '{id: "@m", name: demo.split, inputs: ["@a"]}', *tail]
    file = compared(mapped, mapped)
    assert runs(file) == "@a=cached @m=runs @s=may_run @d=may_run @r=may_run"
    assert file.status == "unchanged"
    file = compared(replaced(mapped, "demo.split", "demo.step"), mapped)
    assert runs(file) == "@a=cached @m=runs @s=runs @d=runs @r=runs"


def test_a_new_type_runs_and_a_new_pin_does_not():
    pinned = LAST.replace("inputs", "version: 1.0.0, inputs")
    file = compared([A, B, JOIN, LAST], [A, B, JOIN, pinned])
    assert (changes(file), file.blocks[3].run) == ([("@d", "pin", "", None, "1.0.0")], "cached")
    file = compared([A, B, JOIN, LAST], [A, B, JOIN, LAST.replace("step", "merge")])
    assert changes(file)[0] == ("@d", "type", "", "demo.step", "demo.merge")
    assert file.blocks[3].run == "runs"


def test_twins_that_trade_their_wiring_are_both_stale():
    def twins(first, second):
        return [A, B, first, second.replace("@c", "@d")]

    assert runs(compared(twins(JOIN, SWAPPED), twins(SWAPPED, JOIN))).endswith("@c=stale @d=stale")
    assert runs(compared([A, B, JOIN], twins(JOIN, SWAPPED))).endswith("@c=cached @d=stale")


def test_a_reference_that_only_orders_is_a_change():
    waiting = B.replace("args", 'inputs: ["@a"], args')
    assert changes(compared([A, B], [A, waiting])) == [("@b", "after", "@a", None, "@a")]


def test_findings_are_new_or_gone_whatever_moves_or_is_renamed():
    lacking = '{id: "@a", name: demo.fetch}'
    old = [lacking, '{id: "@b", name: demo.file, args: {stray: 1}}']
    new = [
        '{id: "@c", name: demo.step}',
        '{id: "@b", name: demo.file}',
        lacking.replace("@a", "@x"),
    ]
    file = compared(old, new, new_uuids={**UUIDS, "x": UUIDS["a"]})
    assert [(each.rule, each.block) for each in file.new_findings] == [("incompatible-input", "@c")]
    assert [(each.rule, each.block) for each in file.gone_findings] == [("unknown-arg", "@b")]


@pytest.mark.parametrize("format_name", ["text", "markdown", "json"])
@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("args: {uri: x}, secrets: {db: hunter%s!x}", "stale"),
        ("args: {uri: 'sftp://me:hunter%s@host/a'}", "runs"),
        ("args: {uri: x, secrets: {db: hunter%s!x}}", "runs"),
    ],
)
def test_a_changed_credential_counts_and_is_never_shown(run, part, expected, format_name):
    file = compared(*([f'{{id: "@a", name: demo.fetch, {part % n}}}'] for n in (1, 2)))
    code, out, err = run("diff", "old.yaml", "new.yaml", "--format", format_name)
    assert (runs(file), code, "hunter" in out + err) == (f"@a={expected}", 1, False)


def test_users_text_stays_text(run):
    sides([A], [A.replace("s3://one", "`<b>|\\e[2J\\n@me")])
    out = run("diff", "old.yaml", "new.yaml", "--format=markdown").out
    assert '`` "`<b>|\\x1b[2J\\n@me" ``' in out
    assert "@" not in re.sub(r"(`+).*?(?<!`)\1(?!`)", "", out)


def test_json_has_every_block_of_the_new_side(run):
    sides([A, B], [A, A, '{name: demo.nothing, inputs: ["@gone"]}'])
    (file,) = json.loads(run("diff", "old.yaml", "new.yaml", "--format=json").out)["files"]
    assert (file["path"], file["valid"], file["was_valid"]) == ("new.yaml", False, True)
    assert [each["run"] for each in file["blocks"]] == ["cached", "cached", "runs"]
    assert file["removed"] == [{"block": "@b", "type": "demo.fetch"}]


@pytest.mark.parametrize(
    "arguments",
    [
        ["old.yaml"],
        ["old.yaml", "absent.yaml"],
        ["broken.yaml", "new.yaml"],
        ["old.yaml", "."],
        ["old.yaml", "new.yaml", "--blocks", "broken.yaml"],
        ["--git", "HEAD"],
    ],
)
def test_trouble_is_exit_2(run, arguments):
    sides(BASE, BASE)
    write("broken.yaml", "blocks: [")
    code, out, err = run("diff", *arguments)
    assert (code, out, err[:7]) == (2, "", "Error: ")


def random_blocks(chance):
    blocks = {}
    for code in "abcdmr":
        count = min(len(blocks), chance.randrange(3))
        blocks[code] = chance.randrange(2), chance.choices(list(blocks), k=count) if count else []
    return blocks


def simulate(blocks, cache):
    """Spade's loop. A result is all that went into it, and a key ignores the references' order."""
    results, fates, earlier = {}, {}, set(cache)
    for code, (arg, sources) in blocks.items():
        key = len(sources), arg, frozenset((each, results[each]) for each in sources)
        fates[code] = "cached" if key in earlier else "runs"
        results[code] = cache.setdefault(key, (arg, *(results[each] for each in sources)))
    return fates


@pytest.mark.parametrize("seed", range(40))
def test_a_simulated_cache_bears_the_forecast_out(seed):
    chance = random.Random(seed)
    old = random_blocks(chance)
    new = {**old, **dict(chance.sample(list(random_blocks(chance).items()), 2))}

    def written(blocks):
        for code, (arg, sources) in blocks.items():
            name = ["file", "step", "join"][len(sources)]
            inputs = ", ".join(f'{{block: "@{each}", output: out}}' for each in sources)
            yield f'{{id: "@{code}", name: demo.{name}, args: {{n: {arg}}}, inputs: [{inputs}]}}'

    cache = {}
    simulate(old, cache)
    fates = simulate(new, cache)
    forecast = {each.block[1]: each.run for each in compared(written(old), written(new)).blocks}
    assert all(fates[code] == run for code, run in forecast.items() if run in ("cached", "runs"))


def mapped_blocks(chance):
    """A chain of steps and maps, some nested, as (code, type, source)."""
    kinds, depth = ["split", "step"], 1
    while len(kinds) < 6 or depth:
        kind = chance.choice(
            ["step", *["split"] * (depth < 2 and len(kinds) < 6), *["reduce"] * depth]
        )
        kinds += [kind, "step"] if kind == "split" else [kind]
        depth += (kind == "split") - (kind == "reduce")
    return [(f"n{at + 1}", kind, f"n{at}") for at, kind in enumerate(kinds)]


def run_chain(blocks, data, uuids, cache):
    """Each block's result. A map's list of names stays the same, whatever its items hold."""
    results, listed = {"n0": data}, set()
    for code, kind, source in blocks:
        key = kind, uuids[f"@{source}"], "names" if source in listed else results[source]
        if kind == "split":
            listed.add(code)
            results[code] = results[source]
        else:
            results[code] = cache.setdefault(key, results[source])
    return results


@pytest.mark.parametrize("seed", range(8))
def test_the_advised_renewals_give_every_block_the_new_data(run, seed):
    blocks = mapped_blocks(random.Random(seed))
    old = [A.replace("@a", "@n0")]
    old += [
        f'{{id: "@{code}", name: demo.{kind}, inputs: ["@{src}"]}}' for code, kind, src in blocks
    ]
    uuids = {f"n{n}": f"{UUID_A[:-4]}{n:04}" for n in range(len(old))}
    file = compared(old, replaced(old, "one", "two"), old_uuids=uuids, new_uuids=uuids)

    def results(side, data, cache):
        bindings = yaml.safe_load(Path(f"{side}.lock.yaml").read_text())["bindings"]
        return run_chain(blocks, data, bindings, cache)

    results("old", "one", cache := {})
    wrong = {code for code, data in results("new", "two", dict(cache)).items() if data != "two"}
    maps = {each.block[1:] for each in file.blocks if each.is_map}
    assert wrong - maps == {each.block[1:] for each in file.blocks if each.is_stale}
    following_the_advice(run)
    assert set(results("new", "two", cache).values()) == {"two"}


def fan_in(size, prefix):
    sources = [
        f'{{id: "@{prefix}{n}", name: demo.fetch, args: {{uri: s{n}}}}}' for n in range(size)
    ]
    listed = ", ".join(f'"@{prefix}{n}"' for n in range(size))
    return [*sources, f'{{id: "@z", name: demo.step, inputs: [{listed}]}}']


def twins(size, prefix):
    return [A, *(f'{{id: "@{prefix}{n}", name: demo.step, inputs: ["@a"]}}' for n in range(size))]


def faulty(size, prefix):
    return [f'{{id: "@b{n}", name: demo.tuned, args: {{{prefix}: 1}}}}' for n in range(size)]


@pytest.mark.parametrize("shape", [fan_in, twins, faulty])
@pytest.mark.parametrize("prefix", "bc")
def test_the_work_grows_no_faster_than_the_pipeline(shape, prefix, monkeypatch):
    models = []

    def remembered(*arguments):
        models.append(comparison_model(*arguments))
        return models[-1]

    monkeypatch.setattr("spade_logic.comparing.comparison.comparison_model", remembered)
    size = 400
    assert compared(shape(size, "b"), shape(size, prefix)).error is None
    assert models[0].steps < 100 * size
