import shutil
import subprocess
from pathlib import Path

import pytest
from kit import UUID_A, lock, write

pytestmark = [
    pytest.mark.usefixtures("demo"),
    pytest.mark.skipif(not all(map(shutil.which, ("git", "patch"))), reason="needs git and patch"),
]
TOOLS = pytest.mark.parametrize("tool", ["git apply", "patch -p1 --fuzz=0"])
SECRET = "Zq7xK2pL9vW4mN8rT3yB"
TEXT = f"""\
blocks:
  - id: @a
    name: demo.pair
    secrets:
      db: {SECRET}
  - id: @b
    secrets:
      db: {SECRET}
    name: demo.join
    inputs:
      - block: "@a"
        output: first
      - "@a"
  - id: "@my-last"
    name: demo.file
name: forêt
"""


def apply(tool, patch):
    subprocess.run(tool.split(), input=patch.encode(), check=True, capture_output=True)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@TOOLS
@pytest.mark.parametrize("name", ["p.yaml", "./d/my file.yaml", 'fo"rêt\t.yaml'])
@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.removesuffix("\nname: forêt\n")
        .replace("demo.file", "demo.step\n    inputs: [@a]")
        .encode(),
        'blocks: [{id: @a, name: demo.file}, {id: "@my-last", name: demo.file}]'.encode(
            "utf-8-sig"
        ),
    ],
    ids=["plain", "windows", "no last line end", "one line"],
)
def test_a_patch_does_what_fix_does(run, monkeypatch, tool, name, content):
    subprocess.run(["git", "init", "-q"], check=True)
    write(f"sub/{name}", content)
    bound = lock(**{code: UUID_A[:-1] + str(n) for n, code in enumerate(["a", "b", "my-last"])})
    write(f"sub/{name[:-5]}.lock.yaml", bound)
    shutil.copytree("sub", "fixed")
    monkeypatch.chdir("fixed")
    run("check", "--fix", name)
    expected = files()
    monkeypatch.chdir("../sub")
    code, patch, err = run("check", "--diff", Path(name).absolute() if " " in name else name)
    assert (code, SECRET in patch + err, "left out" in err) == (1, False, False)
    assert files() != expected
    apply(tool, patch)
    assert files() == expected


@TOOLS
@pytest.mark.parametrize("gap", ["", "\n    "])
def test_a_hunk_that_needs_a_secret_is_left_out(run, tool, gap):
    opening = "id: @b" if gap else "{id: @b, "
    block = (
        f"{opening}{gap}secrets: {{db: {SECRET}}}{gap or ', '}name: demo.file{'' if gap else '}'}"
    )
    text = (
        f"blocks:\n  - id: @a\n    name: demo.file\n  - {block}\n  - name: demo.file\n    id: @c\n"
    )
    path = write("p.yaml", text)
    _, patch, err = run("check", "--diff", path)
    assert (SECRET in patch + err, "p.yaml:4: left out of the patch" in err) == (False, True)
    apply(tool, patch)
    assert path.read_text() == text.replace("@a", '"@a"').replace("@c", '"@c"')


def test_half_a_rename_is_never_shown(run):
    user = f'{{id: "@b", name: demo.step, inputs: ["@a-1"], secrets: {{db: {SECRET}}}}}'
    write("p.yaml", f'blocks:\n  - id: "@a-1"\n    name: demo.file\n  - {user}\n')
    code, patch, err = run("check", "--diff", "p.yaml")
    assert (code, patch, "left out of the patch" in err) == (1, "", True)


@TOOLS
def test_one_secret_holds_back_only_its_neighbour(run, tool):
    blocks = [f"  - {{id: @b{n}, name: demo.file}}\n" for n in range(6)]
    blocks[3] = blocks[3].replace("}", f", secrets: {{db: {SECRET}}}}}")
    path = write("p.yaml", "blocks:\n" + "".join(blocks))
    apply(tool, run("check", "--diff", path).out)
    assert [f'"@b{n}"' in path.read_text() for n in range(6)] == [1, 1, 0, 0, 1, 1]
