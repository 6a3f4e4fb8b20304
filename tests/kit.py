"""What the tests share."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest

import spade_logic
from spade_logic.datalog.engines.model import DEFAULT_LIMITS, Model
from spade_logic.datalog.engines.solvers import solvers
from spade_logic.datalog.language.builder import as_clause
from spade_logic.datalog.language.lowering import lowered, validate
from spade_logic.datalog.language.parser import parse
from spade_logic.datalog.language.resolution import resolved
from spade_logic.datalog.passes.arranging import arrange

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
DEMO = ROOT / "rules" / "example.blocks.yaml"
COMMAND = [sys.executable, "-m", "spade_logic"]
ENGINES = ("compiled", "pydatalog")
UUID_A = "0190aaaa-0000-7000-8000-00000000000a"
UUID_B = "0190aaaa-0000-7000-8000-00000000000b"
UUID_C = "0190aaaa-0000-7000-8000-00000000000c"
FILE = '{id: "@a", name: demo.file}'
STEP = '{id: "@b", name: demo.step, inputs: ["@a"]}'


def slow(*values):
    """A case of a parametrised test that only the slow tier runs."""
    return pytest.param(*values, marks=pytest.mark.slow)


def seeds(quick, total):
    """The seeds of a property test. The first few run in the quick tier."""
    return [*range(quick), *map(slow, range(quick, total))]


def pipeline(*blocks):
    return "name: p\nblocks:\n" + "".join(f"  - {block}\n" for block in blocks)


def chain(size):
    steps = (f'{{id: "@b{n}", name: demo.step, inputs: ["@b{n - 1}"]}}' for n in range(1, size))
    return pipeline('{id: "@b0", name: demo.file}', *steps)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return path


def lock(**bindings):
    return "bindings:\n" + "".join(f'    "@{code}": {uuid}\n' for code, uuid in bindings.items())


def findings(text, **setup):
    return spade_logic.check_text(text, blocks=DEMO, **setup).findings


def located(text, **setup):
    return [(each.rule, each.line, each.column) for each in findings(text, **setup)]


def process(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, timeout=120, **options)


def program(text, columns=None):
    clauses = [as_clause(statement) for statement in parse(text, "test.dl")]
    known = {each.head.relation: ["X"] * len(each.head.terms) for each in reversed(clauses)}
    known |= columns or {}
    clauses = lowered([resolved(clause, known) for clause in clauses])
    for clause in clauses:
        validate(clause, known)
    return clauses


def evaluated(text, engine, limits=DEFAULT_LIMITS):
    return Model(solvers(arrange(program(text)), engine), limits=limits)


def install(home, *entries):
    """Spade's registry, with a manifest for each (type, version, text)."""
    Path(home).mkdir(exist_ok=True)
    with closing(sqlite3.connect(Path(home, "registry.db"))) as registry:
        registry.execute("PRAGMA journal_mode=WAL")
        registry.execute(
            "CREATE TABLE block_registry_entries "
            "(id integer PRIMARY KEY, block_id text, collection_version text, installed_path text)"
        )
        for number, (name, version, text) in enumerate(entries):
            folder = Path(home, "blocks", str(number)).resolve()
            write(folder / "blocks" / f"{name.partition('.')[2]}.yaml", text)
            row = (number, name, version, str(folder))
            registry.execute("INSERT INTO block_registry_entries VALUES (?, ?, ?, ?)", row)
        registry.commit()
