import pytest
from kit import ROOT
from lsp_editor import CURSOR, applied
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="module")

ABOVE = """\
name: a
blocks:
  - {id: "@area", name: table.estimate, args: {group_by: county}}
  - id: "@kept"
    name: table.select
    inputs: ["@area"]
    args: {columns: "county, ESTIMATE", mode: keep}
  - id: "@new"
"""


@pytest.fixture
def path(tmp_path):
    snapshot = ROOT / "rules" / "knowledge" / "column-examples.blocks.yaml"
    (tmp_path / "spade-logic.toml").write_text(f"blocks = ['{snapshot}']\n")
    return tmp_path / "p.yaml"


async def offered(editor, path, name, arg):
    text = f'{ABOVE}    name: {name}\n    inputs: ["@kept"]\n    args:\n      {arg}\n'
    at = await editor.point(path, text)
    found = await editor.client.text_document_completion_async(types.CompletionParams(**at))
    edits = {item.label: item.text_edit for item in found.items if item.detail == "column of @kept"}
    typed = text.replace(CURSOR, "")
    return {label: applied(typed, [edit]).splitlines()[-1].strip() for label, edit in edits.items()}


@pytest.mark.parametrize(
    ("name", "arg", "expected"),
    [
        ("table.test", "value_column: ‸", "value_column: ESTIMATE"),
        ("table.test", 'value_column: "ES‸', 'value_column: "ESTIMATE"'),
        ("table.summary", 'columns: "county, E‸"', 'columns: "county, ESTIMATE"'),
        ("table.filter", "expression: 1 < E‸ AND x", "expression: 1 < ESTIMATE AND x"),
        ("table.filter", 'expression: "E‸ > 1"', 'expression: "ESTIMATE > 1"'),
        (
            "table.group",
            """aggregations: '[{"column": "‸"}]'""",
            """aggregations: '[{"column": "ESTIMATE"}]'""",
        ),
        (
            "table.mutate",
            """expressions: '[{"expr": "E‸ * 2"}]'""",
            """expressions: '[{"expr": "ESTIMATE * 2"}]'""",
        ),
    ],
)
async def test_completion_offers_the_columns_of_the_input(editor, path, name, arg, expected):
    lines = await offered(editor, path, name, arg)
    assert (list(lines), lines["ESTIMATE"]) == (["ESTIMATE", "county"], expected)


async def test_an_arg_that_reads_no_column_is_offered_none(editor, path):
    assert await offered(editor, path, "table.select", "mode: ‸") == {}


async def test_hover_shows_the_columns_on_a_wire(editor, path):
    at = await editor.point(path, f'{ABOVE}    name: table.summary\n    inputs: ["@k‸ept"]\n')
    found = await editor.client.text_document_hover_async(types.HoverParams(**at))
    assert "@kept.result -> @new.data\n  columns ESTIMATE, county\n" in found.contents.value
