"""Rule files, read into relations, rules, examples and checked clauses."""

import re
from collections.abc import Sequence

from spade_logic.datalog.builder import as_clause
from spade_logic.datalog.parser import parse
from spade_logic.datalog.syntax import Clause
from spade_logic.datalog.validation import validate
from spade_logic.datalog.values import TEXT_TESTS
from spade_logic.documents.source import Source
from spade_logic.rulebook import wording
from spade_logic.rulebook.hints import attach_hint, finding_clause
from spade_logic.rulebook.inference import inferred_columns
from spade_logic.rulebook.parts import Columns, Example, Form, Relation, Rule, column_names
from spade_logic.rulebook.stanzas import Stanza, read_stanzas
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
            files.append(list(read_stanzas(text, source.path)))
        for stanza in (stanza for stanzas in files for stanza in stanzas):
            if stanza.kind in ("input", "public", "relation", "bookkeeping"):
                self._declare_relation(stanza)
        hints = [hint for stanzas in files for hint in self._read_rules(stanzas)]
        self._check_clauses(undeclared)
        for stanza, last in hints:
            names = stanza.words("for") or [last]
            if not last and "for" not in stanza:
                raise stanza.error("hint", "a hint follows its finding, or names it with for:")
            for name in names:
                if name not in self.forms:
                    raise stanza.error("for", f"no finding {name}{did_you_mean(name, self.forms)}")
                self.generated += attach_hint(stanza, self.forms[name], self.relations)
        for rule in self.rules.values():
            self.generated += [finding_clause(rule, form, self.relations) for form in rule.forms]

    def _declare(self, relation: Relation) -> None:
        if relation.name in self.relations or relation.name in TEXT_TESTS:
            earlier = self.relations.get(relation.name)
            where = f"at {earlier.place}" if earlier else "as a text test"
            raise RuleError(f"{relation.name} is already declared {where}", relation.place)
        self.relations[relation.name] = relation

    def _declare_relation(self, stanza: Stanza) -> None:
        name, columns = wording.signature(stanza)
        assert columns is not None
        at = wording.locator(stanza, "at", stanza.words("at"), columns)
        meaning = " ".join(stanza.prose.split())
        self._declare(
            Relation(name, columns, stanza.kind, meaning, stanza.place, at, "from" in stanza)
        )

    def _read_rules(self, stanzas: list[Stanza]) -> list[tuple[Stanza, str]]:
        """Returns each hint with the finding above it: hints may use any file's relations."""
        hints, rule, last = [], None, ""
        for stanza in stanzas:
            if stanza.kind == "rule":
                rule = self._declare_rule(stanza)
                if "message" in stanza:
                    last = self._declare_form(stanza, rule, rule.name.replace("-", "_"), None)
            elif stanza.kind == "hint":
                hints.append((stanza, last))
            elif stanza.kind in ("finding", "fails", "passes"):
                if rule is None:
                    raise stanza.error("", f"{stanza.kind}: belongs below a # rule: header")
                if stanza.kind == "finding":
                    last = self._declare_form(stanza, rule, *wording.signature(stanza))
                else:
                    self.examples.append(_example(stanza, rule))
        return hints

    def _declare_rule(self, stanza: Stanza) -> Rule:
        name, level = stanza.text("rule"), stanza.text("level") or "error"
        groups = stanza.words("group") or ("custom",)
        for key, word in ("rule", name), *(("group", group) for group in groups):
            if not re.fullmatch(r"[a-z][a-z0-9_-]*", word):
                raise stanza.error(key, f"a {key}'s name is lower-case words joined by hyphens")
        if name in self.rules:
            raise stanza.error("rule", f"{name} is already a rule, at {self.rules[name].place}")
        if level not in LEVELS:
            raise stanza.error("level", "a level is error or warning")
        explanation = stanza.prose or name.replace("-", " ").capitalize()
        self.rules[name] = Rule(name, groups, level, explanation, stanza.place, [])
        return self.rules[name]

    def _declare_form(self, stanza: Stanza, rule: Rule, name: str, columns: Columns | None) -> str:
        if columns is None and name in self.relations and self.relations[name].role == "relation":
            columns = self.relations.pop(name).columns
        if columns is None:
            first = next((each for each in self.clauses if each.head.relation == name), None)
            if first is None:
                raise stanza.error("", f"rule {rule.name} needs a clause with the head {name}(...)")
            columns = inferred_columns(first, self.relations)
        if "message" not in stanza:
            raise stanza.error("", f"finding {name} needs a message")
        at = wording.locator(stanza, "at", stanza.words("at"), columns)
        at = at or wording.default_locator(columns)
        form = Form(
            name,
            columns,
            wording.template(stanza, "message", columns),
            wording.template(stanza, "alone", {**columns, "message": "", "place": ""}, "\n"),
            at,
            wording.known(stanza, "each", stanza.words("each"), columns),
            [],
        )
        self._declare(
            Relation(name, columns, "finding", f"Reported by {rule.name}.", stanza.place, at)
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
        for clause in self.clauses:
            validate(clause, names)
            for atom in clause.head, *clause.atoms:
                kinds = self.relations[atom.relation].columns.values()
                for term, kind in zip(atom.terms, kinds, strict=True):
                    if kind == "finding" and isinstance(term, str) and term not in self.forms:
                        advice = did_you_mean(term, self.forms)
                        raise RuleError(f"no finding {term}{advice}", atom.place)


def _text_of(source: Source) -> str:
    if source.undecodable:
        raise RuleError("not readable as text; save the file as UTF-8", source.undecodable)
    return re.sub(r"\r\n?", "\n", source.text)


def _example(stanza: Stanza, rule: Rule) -> Example:
    pipeline = stanza.indented(stanza.kind)
    if pipeline.startswith("- "):
        pipeline = "name: example\nblocks:\n" + pipeline
    lockfile, files = (stanza.indented(key) or stanza.text(key) for key in ("lockfile", "files"))
    if not pipeline and not files:
        raise stanza.error("", "an example needs a pipeline on indented lines below its title")
    title, given = stanza.fields[stanza.kind][0], stanza.text("manifests") == "given"
    fails = stanza.kind == "fails"
    return Example(rule.name, fails, title, pipeline, lockfile, files, given, stanza.place)
