"""Coverage-guided fuzzing of the readers and parsers. It needs `pip install atheris`.

python tests/fuzz.py {pipeline,manifest,lockfile,rules,query,settings} -max_total_time=60
"""

import os
import sys
import tempfile
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["spade_logic"]):
    import spade_logic
    from spade_logic.checking.checker import check_pipeline
    from spade_logic.checking.project import Workspace
    from spade_logic.checking.settings import FORMATS, Options, read_settings
    from spade_logic.cli.check import open_report
    from spade_logic.datalog.engines.solvers import solvers
    from spade_logic.datalog.passes.arranging import arrange
    from spade_logic.documents.lockfile import Lockfile
    from spade_logic.documents.lockfile_text import with_entries
    from spade_logic.documents.source import Source
    from spade_logic.documents.writer import Scalar
    from spade_logic.fixing.passes import fixed
    from spade_logic.reports.diffs import patch
    from spade_logic.rulebook.declarations import Declarations, parse_rule_file
from kit import DEMO, EXAMPLES, UUID_A, write

from spade_logic.rulebook.rule_files import open_rulebook

PROJECT = Workspace(Options(blocks=(str(DEMO),))).project_in(".")
LOADED = spade_logic.load(EXAMPLES / "broken.yaml")
BASE = [each for each in open_rulebook().files if each.path.endswith(("schema.dl", "blocks.dl"))]


def pipeline(data):
    source = Source("<string>", data)
    verdict = check_pipeline(PROJECT, source)
    for name in FORMATS:
        report = open_report(name, several=False, colour=False)
        out, err, record = report.render(verdict)
        assert (out + err + report.finish([record], "").out).replace("\n", "").isprintable()
    done = fixed(verdict, guesses=True)
    if done:
        patch(done.pipeline)
        assert fixed(done.verdict, guesses=True) is None


def manifest(data):
    text = (EXAMPLES / "mapped.yaml").read_text()
    spade_logic.check_text(text, manifests={"geo.slope": data.decode(errors="replace")})


def lockfile(data):
    before = Lockfile(Source("p.lock.yaml", data))
    if not before.faults:
        after = with_entries(before, {"@new": Scalar(UUID_A, "yaml")})
        assert after.bindings == {**before.bindings, "@new": UUID_A}


def rules(data):
    declared = Declarations([*BASE, parse_rule_file(Source("r.dl", data), built_in=False)])
    solvers(arrange([*declared.clauses, *declared.hint_clauses]), "compiled")


def query(data):
    goal = data.decode(errors="replace")
    LOADED.query(goal)
    LOADED.explain(goal)


def settings(data):
    read_settings(str(write("spade-logic.toml", data)))


SEEDS = {
    pipeline: [each.pipeline for each in PROJECT.book.examples],
    manifest: [path.read_text() for path in EXAMPLES.glob("collection/blocks/*")],
    lockfile: [(EXAMPLES / "mapped.lock.yaml").read_text(), "{a: b, bindings: {}} # c"],
    rules: [path.read_text() for path in EXAMPLES.glob("policies/*")],
    query: [
        'upstream("@slope", B) & block(B, T) & ~uses_network(T) & starts_with(T, "g")',
        "(n[T] == len_(B)) <= block(B, T); (n[T] == N) & (N + 1 > -2.5 / 3)",
        "block(B, _) & N == sum_(V, arg(B, _, V)) & N >= max_(D, map_depth(_, D), order_by=D)",
        "(r[B] == rank_(group_by=T, order_by=(B,))) <= block(B, T)\n+ f(1); r(B, N) & ~f(N * 2)",
    ],
    settings: ['blocks = ["a"]\nstrict = true\nselect = "spade"\n[levels]\nx = "error"\n'],
}


def main():
    target = {each.__name__: each for each in SEEDS}[sys.argv[1]]

    def attempt(data):
        with suppress(spade_logic.SpadeLogicError):
            target(data)

    os.chdir(tempfile.mkdtemp())
    for number, seed in enumerate(SEEDS[target]):
        write(f"corpus/{number}", seed.encode())
    atheris.Setup([sys.argv[0], "corpus", *sys.argv[2:]], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
