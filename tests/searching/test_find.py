import multiprocessing
import os
import signal
import subprocess
import termios

import pytest
from kit import COMMAND, DEMO, slow, write

import spade_logic
from spade_logic import UndecidedError, UsageError

BLOCKS = [DEMO, DEMO.parent / "knowledge" / "examples.blocks.yaml"]
OVERWRITTEN = 'spade_accepts() & finding("overwritten-input", B)'
ENDLESS = ["~spade_accepts() & ~batch_line(_, _, _, _, _)", "--max-blocks=20", "--max-references=8"]


def find(goal, **options):
    return spade_logic.find(goal, blocks=BLOCKS, **{"max_blocks": 3, **options})


def answers(text, goal, **setup):
    return spade_logic.load_text(text, blocks=BLOCKS, **setup).query(goal)


@pytest.mark.usefixtures("demo")
def test_the_witness_is_a_pipeline_file(run):
    found = run("find", 'valid() & block(B, "demo.step")', "--types=demo.fetch,demo.step")
    assert (found.code, found.err) == (0, "")
    assert found.out == (
        "name: found\nblocks:\n"
        '  - id: "@fetch"\n    name: demo.fetch\n    inputs: []\n    args:\n      uri: text\n'
        '  - id: "@step"\n    name: demo.step\n    inputs: ["@fetch"]\n    args: {}\n'
    )
    write("p.yaml", run("find", OVERWRITTEN).out)
    assert run("check", "p.yaml", "--select=spade").code == 0
    assert run("check", "p.yaml", "--select=overwritten-input").code == 1


@pytest.mark.usefixtures("demo")
def test_none_names_its_bounds(run):
    found = run("find", "valid() & upstream(B, B)", "--max-blocks=3", "--types=demo.st*")
    assert found.code == 1
    assert found.out == (
        "none: no pipeline of up to 3 blocks of 3 types, each with up to 2 references, "
        "meets the goal\n"
    )


@pytest.mark.parametrize(
    ("goal", "blocks"),
    [
        ("valid()", 0),
        ("valid() & map_depth(B, 2)", 5),
        ('valid() & block(B, "demo.join")', 2),
        ('finding("duplicate-id", B)', 2),
        ('finding("duplicate-code", B)', 2),
        ('finding("unknown-reference", B)', 1),
        ('finding("unknown-block-type", B)', 1),
        ('finding("missing-field", B) & depends_on(B, _)', 1),
        ('finding("cache-twins", B) & spade_accepts()', 3),
        ('finding("write-conflict", B)', 2),
        ('finding("crossed-inputs", B)', 2),
        ('upstream("@last", "@first") & block("@first", _) & valid()', 2),
        ("depends_on(A, B) & (A < B) & valid()", 2),
        ("depends_on(A, B) & (A > B) & valid()", 2),
        ("depends_on(A, B) & position(A, 1) & valid()", 2),
        ('arg(B, "size", V) & (V > 5) & (V < 6) & valid()', 1),
        ('arg(B, "uri", U) & starts_with(U, "ftp://") & ends_with(U, ".nc")', 1),
        ('valid() & block(B, "known.read") & arg(B, "uri", U) & contains(U, "secret")', 1),
        ('arg(B, "label", V) & regex(V, "^(north|south)$")', 1),
        ('arg(B, "uri", U) & split(U, "/", 4, "deep")', 1),
        ('arg_item(B, "bands", _, 13)', 1),
        ('arg_item(B, "bands", "/2/red", 13) & arg_item(B, "bands", "/0", "nir")', 1),
        ("stray_arg(B, X) & stray_arg(B, Y) & stray_arg(B, Z) & (X < Y) & (Y < Z)", 1),
        ("(4 == len_(Id, dangling(_, _, Id)))", 2),
        ('block("@a-b", _)', 1),
        ('uri(Text, "s3", _, _, _)', 1),
        ('aimed(B, _, "nonsense") & explicit(B, _, "rubbish")', 1),
        ("aimed(B, _, N) & block(B, T) & declares_input(U, N, _) & ~declares_input(T, N, _)", 1),
        ("(3 == len_(B, block(B, _))) & valid()", 3),
        ('(M == mean_(V, arg(_, "size", V)))', 1),
        ("(sum_of[] == sum_(P)) <= position(_, P)\nsum_of(6)", 3),
        ("n(B, 0) <= block(B, _)\nn(B, N + 1) <= n(B, N) & (N < 20)\nn(_, 20)", 1),
    ],
)
@pytest.mark.slow
def test_a_witness_is_smallest_and_meets_the_goal(goal, blocks):
    witness = find(goal, max_blocks=5)
    assert witness.count("- id:") == blocks
    assert answers(witness, goal)


@pytest.mark.slow
def test_a_goal_about_every_rule_is_quick_on_one_type():
    assert answers(find("valid() & finding(R, B)", types="demo.file", max_blocks=1), "valid()")


def test_a_witness_has_all_its_args_with_values_that_run():
    witness = find('block(A, "known.write") & block(B, "known.read") & block(C, "known.pick")')
    rules = {each.rule for each in spade_logic.check_text(witness, blocks=BLOCKS).findings}
    assert rules.isdisjoint({"missing-arg", "arg-type", "arg-value", "unordered-read"})


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        ('finding("inline-secret", B) & ~arg(B, _, _)', "secret_trait"),
        (
            'finding("version-pin", B) & ~block(B, "demo.old")',
            "pin(Block, Version)",
        ),
        ('finding("unknown-key", B)', "_key("),
        ('finding("invalid-binding", B)', "lock_entry"),
        ('finding("malformed-code", B)', "unparsed_code"),
        ('finding("unportable-yaml", B)', "notation"),
        ('finding("shared-binding", B)', "one UUID under two names"),
        ('pipeline("survey", _)', "pipeline(Name, Version)"),
        ('block(B, _) & ~block_key(B, "args")', "block_key"),
        ('block(B, _) & contains(B, "zq")', 'meets contains(B, "zq")'),
        ('arg(B, "label", V) & length(V, 77)', "meets length(V, 77)"),
        ("secret_entry(B, X, _) & secret_entry(B, Y, _) & (X != Y)", "secret_entry("),
        ('arg(B, "uri", U) & split(U, "/", _, P) & length(P, 77)', 'meets split(U, "/", _, P) & '),
        (
            'arg(B, "uri", U) & regex(U, "^a+$") & regex(U, "^b+$")',
            'meets regex(U, "^a+$") & regex(U, "^b+$")',
        ),
        ('block(B, "demo.stpe")', "did you mean demo.step"),
        ('finding("cylce", B)', "did you mean cycle"),
        ('(7.25 == mean_(V, arg(_, "size", V))) & ~arg(_, "size", 7.25)', "mean_"),
    ],
)
@pytest.mark.slow
def test_what_the_space_leaves_out_is_never_none(goal, reason):
    with pytest.raises(UndecidedError) as raised:
        find(goal, max_blocks=2)
    assert reason in str(raised.value)


@pytest.mark.parametrize(
    "goal",
    [
        slow("valid() & pin(B, _) & upstream(B, B)"),
        'arg(B, "size", V) & (V > 5) & (V < 3)',
        'arg(B, "uri", U) & starts_with(U, "s3:") & starts_with(U, "gs:")',
        "block(A, _) & block(B, _) & (A < B) & (B < A)",
        slow("valid() & block(B, T) & ~kind(T, _)"),
        slow('valid() & finding("malformed-code", _)'),
        slow('valid() & block(B, "known.pick") & arg(B, "strict", "7m")'),
        slow('valid() & block(B, "known.pick") & arg(B, "code", V) & ~allowed(_, "code", V)'),
        'finding("kind-ports", _)',
    ],
)
def test_none_holds_whatever_is_left_out(goal):
    assert find(goal, max_blocks=2) is None


@pytest.mark.slow
def test_what_makes_a_rule_fire_in_its_example_is_tried_for_every_arg():
    write(
        "odd.dl",
        """\
        # rule:    odd
        # message: {Block} is odd
        odd(Block) <= arg(Block, _, Value) & regex(Value, "^[x-z]{3}[0-9]+$")

        # fails: a code
        #   - {id: "@a", name: demo.tuned, args: {label: xyz12}}
        """,
    )
    goal = 'finding("odd", B) & ~finding("unknown-arg", B)'
    assert "uri: xyz12" in find(goal, rules="odd.dl", types="demo.fetch")


@pytest.mark.slow
def test_a_users_rule_is_searched_with_the_values_that_it_mentions(examples):
    goal = 'arg(B, "uri", U) & ~finding("approved-storage", _) & block(B, "demo.fetch")'
    (row,) = answers(find(goal, rules="policies"), goal, rules="policies")
    assert row["U"].startswith(("s3://survey/", "s3://maps/"))
    assert find(f'{goal} & starts_with(U, "file:")', rules="policies", max_blocks=2) is None


@pytest.mark.parametrize(
    "options", [{"max_blocks": 21}, {"max_references": -1}, {"timeout": 0}, {"types": "dmeo.*"}]
)
def test_bad_bounds_are_refused(options):
    with pytest.raises(UsageError) as raised:
        find("valid()", **options)
    assert not isinstance(raised.value, UndecidedError)


@pytest.mark.usefixtures("demo")
def test_a_timeout_is_not_none(run):
    found = run("find", *ENDLESS, "--timeout=0.3")
    assert (found.code, found.out) == (2, "")
    assert "ran out of time after 0.3 s" in found.err
    assert not multiprocessing.active_children()


@pytest.mark.usefixtures("demo")
def test_a_terminal_shows_progress_and_ctrl_c_stops_the_search():
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with subprocess.Popen([*COMMAND, "find", *ENDLESS], stderr=terminal) as search:
        os.close(terminal)
        shown = b""
        while b"of up to 20 blocks" not in shown:
            shown += os.read(screen, 1000)
        search.send_signal(signal.SIGINT)
        assert search.wait(60) == 130
    os.close(screen)


@pytest.mark.usefixtures("demo")
@pytest.mark.slow
def test_the_repl_searches_with_its_own_clauses():
    entries = "fed(B) <= wire(_, _, B, _)\n:find valid() &\n fed(B)\n:find 1 valid() & fed(B)\n"
    done = subprocess.run([*COMMAND, "repl"], input=entries, capture_output=True, text=True)
    assert done.stdout.count("- id:") == 2
    assert done.stdout.endswith("each with up to 2 references, meets the goal\n")
    assert "up to 1 block of" in done.stdout
