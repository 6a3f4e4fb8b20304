import os
import pty
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from kit import COMMAND, DEMO, FILE, STEP, UUID_A, chain, lock, pipeline, process, write

pytestmark = pytest.mark.usefixtures("demo")
VALID = 'Pipeline "p" is valid.\n'


def test_folder_walk(run):
    for name in "d/b.yml", "d/sub/c.yaml", "d/.hidden/x.yaml":
        write(name, pipeline(FILE))
    write("d/a.yaml", "blocks: [")
    write("d/b.lock.yaml", "")
    write("d/blocks/m.yaml", "id: x.m\ninputs: {}\n")
    write("d/other.yaml", "services: {}\n")
    os.mkfifo("d/pipe.yaml")
    os.symlink(".", "d/loop")
    code, out, err = run("check", "d", "--no-write")
    failure, *notes = err.splitlines()
    assert (code, out) == (1, f"d/b.yml: {VALID}d/sub/c.yaml: {VALID}")
    assert failure.startswith("d/a.yaml: Error: loading pipeline: d/a.yaml:")
    assert notes == [
        "Skipped d/loop: a link to a folder",
        "Skipped d/other.yaml: not a pipeline, as it has no blocks",
        "Skipped d/pipe.yaml: not a regular file",
        "3 pipelines checked: 1 invalid.",
    ]


def test_dev_stdin_has_the_settings_that_a_dash_has():
    done = process("check", "/dev/stdin", input=pipeline(FILE), text=True)
    assert (done.returncode, done.stdout) == (0, VALID)


def test_stdin_filename_supplies_the_settings_and_lockfile_and_nothing_is_written():
    write("d/spade-logic.toml", f"blocks = ['{DEMO}']\nstrict = true\n")
    write("d/p.lock.yaml", lock(a=UUID_A))

    def piped(text, *options):
        return process("check", "--stdin-filename=d/p.yaml", *options, input=text, text=True)

    assert piped(pipeline(FILE), "-", "--locked").stdout == VALID
    assert UUID_A in piped(pipeline('{id: "@a", name: demo.fetch}', STEP)).stderr
    strict = piped("stray: 1\n" + pipeline(FILE), "--format=concise")
    assert (strict.returncode, strict.stdout[:14]) == (1, "d/p.yaml:1:1: ")
    assert (sorted(os.listdir("d")), Path("d/p.lock.yaml").read_text()) == (
        ["p.lock.yaml", "spade-logic.toml"],
        lock(a=UUID_A),
    )


@pytest.mark.parametrize("options", [["--select=collection"], ["--ignore=spade,safety"]])
def test_a_selection_with_no_rule_for_pipelines_is_refused(run, options):
    write("p.yaml", pipeline(FILE, FILE))
    code, out, err = run("check", "p.yaml", *options)
    assert (code, out, err[:10]) == (2, "", "Error: no ")


def test_finding_no_pipeline_is_an_error_except_in_a_hook(run):
    write("d/other.yaml", "a: 1")
    assert run("check", "d").code == 1
    assert run("check", "d/other.yaml", "--only-pipelines").code == 0
    assert "cannot read the file: No such file" in run("check", "absent.yaml").err


def test_many_files_come_out_in_order():
    names = [f"d/p{n:03}.yaml" for n in range(150)]
    for name in names:
        write(name, pipeline(FILE))
    assert process("check", "d", "--no-write", text=True).stdout == "".join(
        f"{n}: {VALID}" for n in names
    )


def test_stdin_in_an_ascii_locale():
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = process("check", "-", input=pipeline(FILE).replace("p\n", "é\n").encode(), env=env)
    assert (done.stdout.decode(), os.listdir()) == (
        VALID.replace('"p"', '"é"'),
        ["spade-logic.toml"],
    )


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["chek"],
        ["check", "--nope"],
        ["check", "--unsafe-fixes"],
        ["check", "--fix", "-"],
        ["check", "p.yaml", "--stdin-filename=q.yaml"],
        ["check", "p.yaml", "--statistics", "--format=sarif"],
        ["facts"],
    ],
)
def test_wrong_call(run, arguments):
    code, out, err = run(*arguments)
    assert (code, out, bool(err)) == (2, "", True)


def test_closed_pipe_ends_quietly():
    write("p.yaml", chain(2000))
    with subprocess.Popen(
        [*COMMAND, "facts", "p.yaml", "--relation=reference"], stdout=-1, stderr=-1
    ) as facts:
        facts.stdout.close()
        assert (facts.stderr.read(), facts.wait()) == (b"", 141)


def test_interrupt_ends_quietly():
    os.mkfifo("p.yaml")
    command = [*COMMAND, "check", "p.yaml"]
    with subprocess.Popen(command, stderr=-1) as check, open("p.yaml", "w"):
        check.send_signal(signal.SIGINT)
        assert (check.communicate(timeout=60)[1], check.returncode) == (b"", 130)


def test_csv_keeps_its_line_ends_where_stdout_translates_them():
    write("p.yaml", pipeline(FILE))
    as_on_windows = (
        "import sys; from spade_logic.cli.main import run;"
        "sys.stdout.reconfigure(newline='\\r\\n'); run()"
    )
    query = ["query", "block(B, T)", "p.yaml", "--format=csv"]
    done = subprocess.run([COMMAND[0], "-c", as_on_windows, *query], capture_output=True)
    assert done.stdout == b"B,T\r\n'@a,demo.file\r\n"


def on_terminal(*arguments, **variables):
    screen, terminal = pty.openpty()
    subprocess.run(
        [*COMMAND, *arguments], stderr=terminal, env={**os.environ, "TERM": "xterm", **variables}
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError), open(screen, "rb", buffering=0) as stream:
        while chunk := stream.read(4096):
            shown += chunk
    return shown.decode()


def test_a_terminal_gets_the_full_format():
    write("p.yaml", pipeline(FILE, FILE))
    assert on_terminal("check", "p.yaml").startswith("\x1b[1;31merror[duplicate-code]")
    assert on_terminal("check", "p.yaml", NO_COLOR="1").startswith("error[duplicate-code]")
    assert on_terminal("check", "p.yaml", "--select=spade").startswith("Pipeline validation failed")


def test_a_warm_check_imports_no_heavy_library():
    Path("p.yaml").write_text(pipeline(FILE))
    process("check", "p.yaml")
    imports = process(
        "check", "p.yaml", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}, text=True
    ).stderr
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "yaml" in names
    assert names.isdisjoint({"lark", "pyDatalog", "rapidfuzz", "spade_logic.datalog.proofs"})


def test_a_walk_does_not_pass_over_a_pipeline_that_says_steps(run):
    write("d/p.yaml", pipeline(FILE).replace("blocks", "steps"))
    assert "the pipeline has no blocks [missing-field]" in run("check", "d").err


def test_a_pipe_with_a_path_has_the_settings_and_no_lockfile(run):
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        pipe.write(pipeline(FILE))
    with open(reading):
        assert run("check", f"/dev/fd/{reading}") == (0, VALID, "")
