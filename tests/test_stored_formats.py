"""Files exactly as release 0.1.0 wrote them. Never regenerate these: every release opens them."""

from pathlib import Path

import pytest
from kit import write

SNAPSHOT = """\
{
  "spade_logic_snapshot": 1,
  "block_types": {
    "old.each": {
      "version": "1.2.0",
      "other_versions": [],
      "kind": "map",
      "network": false,
      "description": "",
      "inputs": {
        "files": {
          "type": "collection",
          "item_type": "file"
        }
      },
      "outputs": {
        "item": {
          "type": "expansion"
        }
      }
    },
    "old.read": {
      "version": "1.2.0",
      "other_versions": [],
      "kind": "standard",
      "network": true,
      "description": "Lit é 🌍",
      "inputs": {
        "uri": {
          "type": "string",
          "description": "Where."
        }
      },
      "outputs": {
        "tiles": {
          "type": "collection",
          "format": "GeoTIFF",
          "item_type": "file",
          "description": "What."
        }
      }
    }
  }
}
"""
LOCKFILE = """\
pipeline: "é: 1"
version: "1.10"
bindings:
    "@a": 01a2e0f1-3f7a-76c6-ad63-54ffede24a37
    "@gone": 01a2e0f1-3f7a-7a08-b6a9-c2191ed5041c
"""
PIPELINE = """\
name: stored
blocks:
  - {id: "@a", name: old.read, args: {uri: /a}}
"""


@pytest.fixture(autouse=True)
def _stored():
    write("blocks.json", SNAPSHOT)
    write("p.lock.yaml", LOCKFILE)
    write("p.yaml", PIPELINE)


def test_a_stored_snapshot_opens_whole(run):
    assert run("blocks", "--blocks", "blocks.json", "--snapshot", "again.json").code == 0
    assert Path("again.json").read_text(encoding="utf-8") == SNAPSHOT


def test_a_stored_lockfile_gives_its_uuids(run):
    assert run("check", "p.yaml", "--locked", "--blocks", "blocks.json").code == 0
    converted = run("convert", "p.yaml", "--to", "uuids").out
    assert "01a2e0f1-3f7a-76c6-ad63-54ffede24a37" in converted


def test_a_stored_lockfile_loses_nothing_to_a_new_binding(run):
    write("p.yaml", PIPELINE + '  - {id: "@z", name: old.read, args: {uri: /z}}\n')
    assert run("check", "p.yaml", "--blocks", "blocks.json").code == 0
    before, new, _ = Path("p.lock.yaml").read_text(encoding="utf-8").partition('    "@z": ')
    assert new
    assert before == LOCKFILE
