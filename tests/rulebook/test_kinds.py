import pytest
from kit import slow, write

pytestmark = pytest.mark.usefixtures("examples")
RULE = "# rule: r\n# message: found\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "block(B, _) & position(_, B)",
            "B is a block, but Position in position(Block, Position) is a position; "
            "link them with position(Block, Position)\n",
        ),
        ("block(B, _) & ~uses_network(B)", "link them with block(Block, Type)\n"),
        ("~uses_network(B) & block(B, _)", "B is a block, but Type in uses_network(Type)"),
        ("uuid(_, B) & is_map(B)", "link them with uuid(Block, Id)\n"),
        ("block(B, T) & (B != T)", "B is a block, but T is a block type; link them with block("),
        ("(X < P) & (X == Y) & (Y == B) & position(B, P)", "is a block"),
        ("position(_, B) & kind(B, _)", "with position(Block, Position) and block(Block, Type)\n"),
        ("block(B, _) & (0 == len_(K, kind(B, K)))", "B is a block, but Type in kind("),
        ("block(B, _) & (B == max_(P, position(_, P)))", "the aggregate is a position"),
        ("block(3, B)", "is a block, never 3; link them with position(Block, Position)\n"),
        ('position(B, "@dem")', 'is a position, never "@dem"'),
    ],
)
@pytest.mark.parametrize("where", ["query", "rule", slow("hint")])
def test_a_mix_of_kinds_is_refused_everywhere(run, body, message, where):
    write("rule.dl", f"{RULE}r(B) <= {body}\n")
    write("hint.dl", f"{RULE}r(Z) <= block(Z, _)\n# hint: h\n# when: {body}\n")
    arguments = ("query", body) if where == "query" else ("check", f"--rules={where}.dl")
    code, _, err = run(*arguments, "terrain.yaml")
    assert (code, message in err) == (2, True), err


def test_a_head_and_a_hint_keep_to_the_declared_kinds(run):
    write("a.dl", "# relation: first(Block: block)\nfirst(P) <= position(_, P)\n")
    write("b.dl", f"{RULE}r(B) <= block(B, _)\n# hint: h\n# when: uses_network(B)\n")
    assert "P is a position, but Block in first(" in run("check", "--rules=a.dl", ".").err
    assert "B is a block, but Type in uses_network(" in run("check", "--rules=b.dl", ".").err


@pytest.mark.parametrize(
    ("goal", "count"),
    [
        ("block(B, _) & ~is_map(B)", 5),
        ("block(B, _) & ~arg(_, _, B)", 7),
        ("position(_, N) & map_depth(_, N)", 2),
        ("name(X) <= block(X, _); name(X) <= block(_, X); name(T) & kind(T, _)", 5),
        ("stuck(B) <= block(B, _) & ~depends_on(_, B); stuck(B)", 1),
        ("position(B, T) <= block(B, T); position(B, T) & uses_network(T)", 1),
        ("valid(B) <= block(B, _); valid(B)", 7),
    ],
)
def test_what_stays_allowed(run, goal, count):
    assert run("query", goal, "nested.yaml", "--count") == (0, f"{count}\n", "")


def test_a_query_means_the_users_relation_of_a_name(run):
    write("r.dl", f'{RULE}r(B) <= stuck(B)\n# relation: stuck(B: block)\n+ stuck("@tiles")\n')
    assert run("query", "stuck(B)", "nested.yaml", "--rules=r.dl").out.endswith("@tiles\n")
    assert run("query", "stuck(B)", "nested.yaml", "--count").out == "0\n"
