"""Rule files, read into relations, rules, examples and checked clauses."""

import re
from collections.abc import Sequence

from spade_logic.datalog.language.builder import as_clause
from spade_logic.datalog.language.lowering import lowered
from spade_logic.datalog.language.parser import parse
from spade_logic.datalog.language.resolution import resolved
from spade_logic.datalog.language.syntax import Atom, Clause
from spade_logic.datalog.language.validation import validate
from spade_logic.documents.source import Source
from spade_logic.rulebook import header_fields
from spade_logic.rulebook.definitions import Columns, Example, Form, Relation, Rule, column_names
from spade_logic.rulebook.examples import EXAMPLE_KINDS, read_example
from spade_logic.rulebook.headers import Header, read_headers
from spade_logic.rulebook.hints import attach_hint, finding_clause
from spade_logic.rulebook.inference import inferred_columns
from spade_logic.rulebook.theorems import read_theorems
from spade_logic.support.errors import Place, RuleError
from spade_logic.support.nearest import did_you_mean

LEVELS = ("error", "warning")
ALL_FINDINGS = Relation(
    "finding",
    {"Rule": "text", "Block": "block"},
    "public",
    'Rule reports this block, or "" for the file as a whole. Selection and comments play no part.',
    Place("<generated>"),
)


class Declarations:
    """With `undeclared` set, a clause's head declares its relation, as it does in a query."""

    def __init__(self, sources: Sequence[Source], undeclared: bool = False) -> None:
        self.relations: dict[str, Relation] = {ALL_FINDINGS.name: ALL_FINDINGS}
        self.rules: dict[str, Rule] = {}
        self.forms: dict[str, Form] = {}
        self.examples: list[Example] = []
        self.clauses: list[Clause] = []
        self.generated: list[Clause] = []
        """Clauses that stand for hints and for `finding`. They decide nothing."""
        files = []
        for source in sources:
            text = _text_of(source)
            self.clauses += map(as_clause, parse(text, source.path))
            files.append(list(read_headers(text, source.path)))
        for header in (header for headers in files for header in headers):
            if header.kind in ("input", "public", "relation", "bookkeeping"):
                self._declare_relation(header)
        self.theorems = read_theorems(header for headers in files for header in headers)
        hints = [hint for headers in files for hint in self._read_rules(headers)]
        self._check_clauses(undeclared)
        for header, last in hints:
            names = header.words("for") or [last]
            if not last and "for" not in header:
                raise header.error("hint", "a hint follows its finding, or names it with for:")
            for name in names:
                if name not in self.forms:
                    raise header.error("for", f"no finding {name}{did_you_mean(name, self.forms)}")
                self.generated += attach_hint(header, self.forms[name], self.relations)
        for rule in self.rules.values():
            self.generated += [finding_clause(rule, form, self.relations) for form in rule.forms]

    def _declare(self, relation: Relation) -> None:
        if earlier := self.relations.get(relation.name):
            reason = f"{relation.name} is already declared at {earlier.place}"
            raise RuleError(reason, relation.place)
        self.relations[relation.name] = relation

    def _declare_relation(self, header: Header) -> None:
        name, columns = header_fields.signature(header)
        assert columns is not None
        at = header_fields.locator(header, "at", header.words("at"), columns)
        meaning = " ".join(header.prose.split())
        self._declare(
            Relation(name, columns, header.kind, meaning, header.place, at, "from" in header)
        )

    def _read_rules(self, headers: list[Header]) -> list[tuple[Header, str]]:
        """Returns each hint with the finding above it: hints may use any file's relations."""
        hints, rule, last = [], None, ""
        for header in headers:
            if header.kind == "rule":
                rule = self._declare_rule(header)
                if "message" in header:
                    last = self._declare_form(header, rule, rule.name.replace("-", "_"), None)
            elif header.kind == "hint":
                hints.append((header, last))
            elif header.kind == "finding":
                if rule is None:
                    raise header.error("", "finding: belongs below a # rule: header")
                last = self._declare_form(header, rule, *header_fields.signature(header))
            elif header.kind in EXAMPLE_KINDS:
                self.examples.append(read_example(header, rule.name if rule else ""))
        return hints

    def _declare_rule(self, header: Header) -> Rule:
        name, level = header.text("rule"), header.text("level") or "error"
        groups = header.words("group") or ("custom",)
        for key, word in ("rule", name), *(("group", group) for group in groups):
            if not re.fullmatch(r"[a-z][a-z0-9_-]*", word):
                raise header.error(key, f"a {key}'s name is lower-case words joined by hyphens")
        if name in self.rules:
            raise header.error("rule", f"{name} is already a rule, at {self.rules[name].place}")
        if level not in LEVELS:
            raise header.error("level", "a level is error or warning")
        explanation = header.prose or name.replace("-", " ").capitalize()
        self.rules[name] = Rule(name, groups, level, explanation, header.place, [])
        return self.rules[name]

    def _declare_form(self, header: Header, rule: Rule, name: str, columns: Columns | None) -> str:
        if columns is None and name in self.relations and self.relations[name].role == "relation":
            columns = self.relations.pop(name).columns
        if columns is None:
            first = next((each for each in self.clauses if each.head.relation == name), None)
            if first is None:
                raise header.error("", f"rule {rule.name} needs a clause with the head {name}(...)")
            columns = inferred_columns(first, self.relations)
        if "message" not in header:
            raise header.error("", f"finding {name} needs a message")
        at = header_fields.locator(header, "at", header.words("at"), columns)
        at = at or header_fields.default_locator(columns)
        form = Form(
            name,
            columns,
            header_fields.template(header, "message", columns),
            header_fields.template(header, "alone", {**columns, "message": "", "place": ""}, "\n"),
            at,
            header_fields.known(header, "each", header.words("each"), columns),
            [],
        )
        self._declare(
            Relation(name, columns, "finding", f"Reported by {rule.name}.", header.place, at)
        )
        self.forms[name] = form
        rule.forms.append(form)
        return name

    def _check_clauses(self, undeclared: bool) -> None:
        for rule in self.rules.values():
            if not rule.forms:
                raise RuleError(f"rule {rule.name} needs a message", rule.place)
        for clause in self.clauses:
            head = clause.head
            if head.relation not in self.relations:
                columns = inferred_columns(clause, self.relations)
                relation = Relation(head.relation, columns, "public", "", head.place)
                if not undeclared:
                    advice = did_you_mean(head.relation, self.relations)
                    advice = advice or f"; declare it with # relation: {relation.signature}"
                    raise RuleError(f"unknown relation {head.relation}{advice}", head.place)
                self._declare(relation)
            if self.relations[head.relation].role == "input" or head.relation == ALL_FINDINGS.name:
                raise RuleError(f"no clause may add to {head.relation}", head.place)
        names = column_names(self.relations)
        written = [resolved(clause, names) for clause in self.clauses]
        self.clauses = lowered(written)
        for clause in self.clauses:
            validate(clause, names)
        for clause in written:
            for atom in clause.head, *clause.conditions:
                if not isinstance(atom, Atom) or atom.relation not in self.relations:
                    continue
                kinds = self.relations[atom.relation].columns.values()
                for term, kind in zip(atom.terms, kinds, strict=True):
                    if kind == "finding" and isinstance(term, str) and term not in self.forms:
                        advice = did_you_mean(term, self.forms)
                        raise RuleError(f"no finding {term}{advice}", atom.place)


def _text_of(source: Source) -> str:
    if source.undecodable:
        raise RuleError("not readable as text; save the file as UTF-8", source.undecodable)
    return re.sub(r"\r\n?", "\n", source.text)
