import random
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml
from kit import DEMO, FILE, UUID_A, findings, lock, pipeline, seeds, write

import spade_logic
from spade_logic.checking.checker import check_pipeline
from spade_logic.checking.project import Workspace
from spade_logic.checking.settings import Options
from spade_logic.documents.source import Source
from spade_logic.fixing import guard

pytestmark = pytest.mark.usefixtures("demo")


def tuned(args):
    return f'{{id: "@t", name: demo.tuned, args: {{{args}}}}}'


def step(reference, name="b"):
    return f'{{id: "@{name}", name: demo.step, inputs: [{reference}]}}'


def fixed(run, text, *options):
    write("p.yaml", text)
    run("check", "--fix", *options, "p.yaml")
    return Path("p.yaml").read_text()


@pytest.mark.parametrize(
    "block",
    [
        '{id: "@f", name: demo.fetch, args: {uri: https://h/wfs?bbox=1,2,3,4, format: CSV}}',
        '{id: "@f", name: demo.file, x-list: [a?b=1,2]}',
        tuned("size: 1, label: !!int 12, fast: true"),
        *(tuned(f'size: "{x}", label: a, fast: true') for x in ("010", "1.2.3", "2020-01-01")),
        step('"@a, @c"'),
        '{id: "@bb", name: demo.step, inputs: ["@bbb"]}',
    ],
)
def test_harmful_fixes_are_neither_made_nor_offered(run, block):
    text = pipeline(FILE, block)
    assert (fixed(run, text, "--unsafe-fixes"), run("check", "p.yaml").code) == (text, 1)
    assert [fix for each in findings(text) for fix in each.fixes] == []


def test_a_reference_that_names_no_block_is_not_respelled(run):
    text = pipeline(FILE, step('"@a.out"'), step('"@no-such"', "c"))
    assert (fixed(run, text), Path("p.lock.yaml").exists()) == (text, False)


def own_rule(action, condition='arg(Block, "size", 1)'):
    write(
        "own.dl",
        f"# rule: own\n# finding: own(Block: block)\n# message: own\nown(Block) <= {condition}\n\n"
        f'# hint: mend it\n# when: (Two == 2) & (Word == "x")\n# fix: {action}\n',
    )
    return "--rules=own.dl"


def test_a_fix_that_changes_a_value_is_only_a_guess(run):
    text, rules = (
        pipeline(tuned("size: 1, label: a, fast: true")),
        own_rule("write Block args size = Two"),
    )
    assert [fix.safe for each in findings(text, rules="own.dl") for fix in each.fixes] == [False]
    assert fixed(run, text, rules) == text
    assert fixed(run, text, rules, "--unsafe-fixes") == text.replace("size: 1", "size: 2")


@pytest.mark.parametrize("action", ["write Block args size = Word", "set Block args label = Word"])
@pytest.mark.slow
def test_a_fix_must_end_its_finding_and_bring_no_other(run, action):
    text = pipeline(tuned("size: 1, label: a, fast: true"))
    assert fixed(run, text, own_rule(action), "--unsafe-fixes") == text


def test_a_fix_that_loses_a_comment_is_refused(run):
    text = pipeline(tuned("size: 1, label: a, fast: true") + " # one")
    at = text.index("#")
    write(
        "own.dl",
        "# rule: own\n# finding: own(Start: number, End: number)\n# message: own\n"
        f'own({at - 30}, {at + 5}) <= arg(_, "size", 1)\n\n'
        '# hint: mend it\n# when: (New == "2, label: a, fast: true}}")\n'
        "# guess: write span Start End = New\n".replace(str(at - 30), str(text.index("1,"))),
    )
    assert fixed(run, text, "--rules=own.dl", "--unsafe-fixes") == text
    bare = text.replace("# one", "     ")
    assert "size: 2" in fixed(run, bare, "--rules=own.dl", "--unsafe-fixes")


def test_a_block_scalar_keeps_its_comment_and_a_code_its_uuid(run):
    write("p.lock.yaml", lock(**{"a-1": UUID_A}))
    text = pipeline("id: |-  # keep me\n      @a-1\n    name: demo.file")
    assert fixed(run, text) == pipeline('id: "@a_1"  # keep me\n    name: demo.file')
    assert Path("p.lock.yaml").read_text() == lock(a_1=UUID_A)


def test_a_guess_may_uncover_what_the_rules_could_not_see(run):
    text = pipeline('{id: "@t", name: demo.tunde, arg: {szie: 1, label: [a], fast: true}}')
    mended = pipeline(tuned("size: 1, label: [a], fast: true"))
    assert fixed(run, text, "--unsafe-fixes") == mended


def test_of_two_guesses_that_make_a_cycle_one_is_made(run):
    text = pipeline(step('"@secnod"', "first"), step('"@frist"', "second"))
    after = fixed(run, text, "--unsafe-fixes")
    assert sum(typo in after for typo in ("secnod", "frist")) == 1


def test_many_fixes_good_and_bad_take_few_trials(run, monkeypatch):
    trials, real = [], guard.Trial
    monkeypatch.setattr(guard, "Trial", lambda *given: trials.append(1) or real(*given))
    values = ['"5"', "!!str 5"] * 200
    blocks = [tuned(f"size: {x}, label: a, fast: true") for x in values]
    text = pipeline(*(block.replace("@t", f"@t-{n}") for n, block in enumerate(blocks)))
    assert fixed(run, text, "--unsafe-fixes") == text.replace("@t-", "@t_").replace('"5"', "5")
    assert len(trials) < 10


def test_a_read_only_file_is_refused(run):
    path = write("p.yaml", pipeline("{id: @a, name: demo.file}"))
    path.chmod(0o444)
    code, _, err = run("check", "--fix", path)
    assert (code, "the file is read-only" in err, '"' in path.read_text()) == (1, True, False)


def random_pipeline(rng):
    """Ordinary slips, in a mix of styles, with a comment wherever one fits."""
    codes = [rng.choice(["@n", "@n-", "@é"]) + str(number) for number in range(rng.randint(2, 6))]

    def code(name):
        return rng.choice([f'"{name}"', f"'{name}'", name])

    def reference():
        name = rng.choice(codes) + rng.choice(["", "", "", "", "x", ".out"])
        output = rng.choice(["out", "first", "second", "otu"])
        return rng.choice([code(name), f"{{block: {code(name)}, output: {output}}}"])

    values = ["5", '"5"', "06", '"010"', "true", "no", "a?b", "a?b=1,2", "!!int 12", "~", "1e3"]
    lines = ["name: p", "blocks:"]
    for name in codes:
        kind = rng.choice(["file", "pair", "step", "join", "join", "tuned", "tuned", "stpe"])
        count = {"step": 1, "stpe": 1, "join": 2}.get(kind, 0)
        names = rng.sample(["size", "label", "fast", "szie"], 3) if kind == "tuned" else []
        args, inputs = (
            [f"{x}: {rng.choice(values)}" for x in names],
            [reference() for _ in range(count)],
        )
        flow = f"inputs: [{', '.join(inputs)}]", f"args: {{{', '.join(args)}}}"
        if rng.random() < 0.3:
            lines.append(f"  - {{id: {code(name)}, name: demo.{kind}, {flow[0]}, {flow[1]}}}")
            continue
        lines += f"  - id: {code(name)}", f"    name: demo.{kind}"
        if rng.random() < 0.5:
            lines += (f"    {each}" for each in flow)
        else:
            lines += "    inputs:", *(f"      - {each}" for each in inputs)
            lines += "    args:", *(f"      {each}" for each in args)
    return "".join(f"{line}{rng.choice(['', f'  # c{n}'])}\n" for n, line in enumerate(lines))


def meaning(text):
    """Values as another parser reads them, and wiring by the blocks' positions."""
    blocks = yaml.load(re.sub(r"(?<= |\[)@", "_", text), yaml.CSafeLoader)["blocks"]
    values = [repr({**block, "id": None, "inputs": None}) for block in blocks]
    loaded = spade_logic.load_text(text, blocks=DEMO)
    rows = loaded.query("wire(S, Output, B, Input) & position(S, From) & position(B, To)")
    return values, sorted((row["From"], row["Output"], row["To"], row["Input"]) for row in rows)


@pytest.mark.parametrize("seed", seeds(5, 60))
def test_fixes_do_no_harm(run, seed):
    text = random_pipeline(random.Random(seed))
    safe = fixed(run, text)
    before, after = (Counter(each.rule for each in findings(x)) for x in (text, safe))
    assert (meaning(safe), after - before) == (meaning(text), Counter())
    assert safe == text or after != before
    assert fixed(run, safe) == safe
    guessed = fixed(run, text, "--unsafe-fixes")
    assert "load-error" not in {each.rule for each in findings(guessed)}
    assert re.findall("#.*", guessed) == re.findall("#.*", safe) == re.findall("#.*", text)
    assert fixed(run, guessed, "--unsafe-fixes") == guessed


def test_no_edit_repeats_or_stars_out_a_credential(run):
    uri = "sftp://me:Zq7xK2pL9@host/a?b"
    text = pipeline(f'{{id: "@f", name: demo.fetch, args: {{uri: {uri}}}}}')
    assert "Zq7xK2pL9" not in repr(findings(text))
    assert fixed(run, text) == text.replace(uri, f'"{uri}"')
    write(
        "own.dl",
        "# rule: own\n# finding: own(Block: block, Uri: text)\n# message: own\n"
        'own(Block, Uri) <= arg(Block, "uri", Uri) & ~arg(Block, "copy", _)\n\n'
        "# hint: copy it\n# guess: set Block args copy = Uri\n",
    )
    assert "*" not in fixed(run, text, "--rules=own.dl", "--select=own", "--unsafe-fixes")


def test_an_output_after_a_dot_becomes_an_explicit_reference(run):
    text = pipeline(FILE, step('"@a.out"'), step('{block: "@a.out"}', "c"))
    explicit = '{block: "@a", output: out}'
    assert fixed(run, text, "--unsafe-fixes") == pipeline(FILE, step(explicit), step(explicit, "c"))


@pytest.mark.parametrize(
    ("inputs", "mended"),
    [
        ('inputs: ["@sorce"]', 'inputs: ["@source"]'),
        ('inputs: [{block: "@source"}]', 'inputs: [{block: "@source", output: out}]'),
        ('input: ["@source.out"]', 'inputs: [{block: "@source", output: out}]'),
    ],
)
def test_a_guess_may_uncover_the_next_failure_of_the_wiring(run, inputs, mended):
    text = pipeline('{id: "@source", name: demo.file}', f'{{id: "@b", name: demo.join, {inputs}}}')
    assert fixed(run, text, "--unsafe-fixes") == text.replace(inputs, mended)


@pytest.mark.parametrize("value", [" [a, b]", "\n      - a\n      - b", "\n        a: b"])
def test_a_collection_can_be_replaced_by_text(run, value):
    args = "\n      label:VALUE  # c\n      size: 1\n      fast: true"
    text = pipeline(f'id: "@t"\n    name: demo.tuned\n    args:{args}')
    rules = own_rule("set Block args label = Word", 'arg(Block, "label", V) & (V != "x")')
    mended = fixed(run, text.replace("VALUE", value), rules, "--unsafe-fixes")
    assert mended == text.replace("VALUE", " x")


def test_a_fix_outlines_only_the_blocks_near_it_to_compare_comments():
    steps = [step('"@a"', f"b{number}") + " # why" for number in range(5)]
    text = pipeline(FILE, *steps, step('"@a"', "source"), step('"@sorce"', "c") + " # why")
    verdict = check_pipeline(
        Workspace(Options()).project_in("."),
        Source.of_text("p.yaml", text),
    )
    [trial] = guard.Guard(verdict, verdict.findings).harmless_trials(guesses=True)
    assert "outline" not in {*vars(verdict.subject.source), *vars(trial.verdict.subject.source)}
