from pathlib import Path

import pytest
from kit import FILE, UUID_A, lock, pipeline, write

pytestmark = pytest.mark.usefixtures("demo")
BEFORE = """\
name: forêt  # stays
blocks:
  - id: @a
    name: demo.pair
  - id: 'my_get'
    name: demo.fetch
    args: {uri: '@my-get'}
  - id: &get '@my-get'
    name: demo.fetch
    args:
      uri: "06"   # a code
      note: *get
  - id: "@b"
    name: demo.join
    inputs:
      - block: @a
        output: first  # left
      - {block: *get, output: out}
""".replace("'my_get'", "'@my_get'")
AFTER = (
    BEFORE.replace(": @a", ': "@a"')
    .replace("&get '@my-get'", "&get '@my_get_2'")
    .replace("note: *get", 'note: "@my-get"')
    .replace("# left", "# left\n        as: a")
)


@pytest.mark.parametrize(
    ("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")]
)
def test_safe_fixes_keep_all_else(run, end, encoding):
    path = write("p.yaml", BEFORE.replace("\n", end).encode(encoding))
    path.chmod(0o600)
    write("p.lock.yaml", lock(a=UUID_A).replace("\n", end).encode())
    assert run("check", "--fix", "p.yaml").out.startswith("Fixed 3 findings in p.yaml\n")
    assert "Fixed" not in run("check", "--fix", "p.yaml").out
    assert path.read_bytes() == AFTER.replace("\n", end).encode(encoding)
    assert (path.stat().st_mode & 0o777, UUID_A in Path("p.lock.yaml").read_text()) == (0o600, True)


@pytest.mark.usefixtures("examples")
def test_guesses_need_asking_for(run):
    before = Path("broken.yaml").read_text()
    blocks = ("--blocks", "collection")
    assert run("check", "--fix", "broken.yaml", *blocks).code == 1
    assert Path("broken.yaml").read_text() == before
    assert run("check", "--fix", "--unsafe-fixes", "broken.yaml", *blocks).code == 0
    mended = before.replace("@cliped", "@clipped").replace("unit:", "units:")
    mended = mended.replace("raster}", "raster, as: source}")
    assert Path("broken.yaml").read_text() == mended.replace("outline}", "outline, as: boundary}")


def test_diff_writes_nothing(run):
    text = pipeline("{id: @a, name: demo.file}")
    write("p.yaml", text)
    code, out, _ = run("check", "--diff", "p.yaml")
    assert out.endswith(f" blocks:\n-  - {{id: @a, name: demo.file}}\n+  - {FILE}\n")
    assert (code, Path("p.yaml").read_text(), Path("p.lock.yaml").exists()) == (1, text, False)


def test_a_value_that_others_share_is_left_alone(run):
    text = pipeline('{id: "@a", name: demo.tuned, args: {label: &n 5, size: *n, fast: true}}')
    write("p.yaml", text)
    assert run("check", "--fix", "p.yaml").code == 1
    assert Path("p.yaml").read_text() == text


def test_json_stays_json(run):
    reference = '{"block": "@a", "output": "first"}'
    blocks = '{"id": "@a", "name": "demo.pair"}, '
    blocks += f'{{"id": "@b", "name": "demo.join", "inputs": [{reference}, "@a"]}}'
    write("p.json", f'{{"name": "p", "blocks": [{blocks}]}}')
    run("check", "--fix", "p.json")
    assert '"output": "first", "as": "a"}' in Path("p.json").read_text()


def test_key_without_a_value_is_quoted_once(run):
    write("p.yaml", pipeline('{id: "@a", name: demo.file, a? b}'))
    run("check", "--fix", "p.yaml")
    assert Path("p.yaml").read_text() == pipeline('{id: "@a", name: demo.file, "a? b"}')
