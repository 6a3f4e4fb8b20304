"""SARIF 2.1.0, as GitHub code scanning reads it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from spade_logic.checking.findings import NOTICES, UNKNOWN_NAME, UNUSED_SUPPRESSION, Finding
from spade_logic.checking.verdict import Verdict
from spade_logic.reports.plain import repository_path, with_hints
from spade_logic.reports.report import Rendered, Report, as_text, changes
from spade_logic.support.errors import Place
from spade_logic.support.resources import version
from spade_logic.support.text import to_json

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LONGEST_DESCRIPTION = 1024  # GitHub's limit.


class SarifReport(Report):
    def render(self, verdict: Verdict) -> Rendered:
        rules = verdict.subject.rules if verdict.subject else []
        results = [_result(finding) for finding in verdict.hinted_findings]
        # With one file, every selected rule is described; among many, the rest would only repeat.
        fired = {finding.rule for finding in verdict.hinted_findings}
        described = [
            _descriptor(rule.name, rule.summary, rule.explanation, rule.level)
            for rule in rules
            if rule.name in fired or not self.several
        ]
        return Rendered(err=as_text(changes(verdict)), data=(results, described))

    def finish(self, data: Sequence[Any], tally: str) -> Rendered:
        rules = {rule["id"]: rule for _, described in data for rule in described}
        for name, text in NOTICES.items():
            level = "warning" if name in (UNUSED_SUPPRESSION, UNKNOWN_NAME) else "error"
            rules[name] = _descriptor(name, text, text, level)
        indexes = {name: index for index, name in enumerate(rules)}
        results = [
            {**each, "ruleIndex": indexes[each["ruleId"]]} for one, _ in data for each in one
        ]
        driver = {"name": "spade-logic", "version": version(), "rules": list(rules.values())}
        run = {
            "tool": {"driver": driver},
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": results,
        }
        return Rendered(to_json({"version": "2.1.0", "$schema": _SCHEMA, "runs": [run]}) + "\n")


def _descriptor(name: str, summary: str, explanation: str, level: str) -> dict[str, object]:
    text = " ".join(explanation.split()) or name
    return {
        "id": name,
        "shortDescription": _description(summary or name),
        "fullDescription": _description(text),
        "help": _message(text),
        "defaultConfiguration": {"level": level},
    }


def _result(finding: Finding) -> dict[str, object]:
    return {
        "ruleId": finding.rule,
        "level": finding.level,
        "message": _message(with_hints(finding, related=False)),
        "locations": [_location(finding.place)],
        "relatedLocations": [
            {"id": number, "message": _message(each.message), **_location(each.place)}
            for number, each in enumerate(finding.related, 1)
        ],
    }


def _message(text: str) -> dict[str, str]:
    """A SARIF message, escaped so that {0} is no placeholder and [text](target) no link."""
    unlinked = re.sub(r"(\\*)\]\(", r"\1\1\\](", text) if "](" in text else text
    return {"text": unlinked.replace("{", "{{").replace("}", "}}") or " "}


def _description(text: str) -> dict[str, str]:
    """A message within GitHub's limit. It is cut before it is escaped, to split no `{{`."""
    text = text[:_LONGEST_DESCRIPTION]
    return _message(text[: _LONGEST_DESCRIPTION - len(_message(text)["text"]) + len(text)])


def _location(place: Place) -> dict[str, object]:
    names = ("startLine", "startColumn", "endLine", "endColumn")
    region = dict(zip(names, (*place[1:3], *max(place[1:3], place[3:])), strict=True))
    path = repository_path(place.path)
    # A file on another drive has no relative path.
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
