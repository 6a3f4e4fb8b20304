"""Turns parsed rule files into relations, rules, examples and checked clauses."""

import re
from collections.abc import Collection, Sequence

from spade_logic.datalog.language.builder import as_clause
from spade_logic.datalog.language.lowering import lowered, validate
from spade_logic.datalog.language.parser import parse
from spade_logic.datalog.language.resolution import resolved
from spade_logic.datalog.language.syntax import Atom, Clause
from spade_logic.documents.source import Source
from spade_logic.rulebook.definitions import (
    ROW_HINTS,
    Columns,
    Form,
    Hint,
    Locator,
    Relation,
    Rule,
    column_names,
)
from spade_logic.rulebook.examples import EXAMPLE_KINDS, Example, read_example, read_theorems
from spade_logic.rulebook.headers import BLOCK_KINDS, Header, read_headers
from spade_logic.rulebook.hints import hint_conditions, read_hint
from spade_logic.rulebook.kinds import check_kinds, inferred_columns, inferred_relations
from spade_logic.rulebook.scopes import RELATION_HEADERS, RuleFile, Scopes, finding_name
from spade_logic.support.errors import RuleError
from spade_logic.support.nearest import did_you_mean


class Declarations:
    """All that some rule files declare. Raises a RuleError for the first mistake in them.

    With `undeclared` set, a clause's head declares its relation, as it does in a query.
    `checked` are the paths of files whose clauses passed every check in an earlier build.
    """

    def __init__(
        self, parsed: Sequence[RuleFile], undeclared: bool = False, checked: Collection[str] = ()
    ) -> None:
        self._checked = checked
        self.relations: dict[str, Relation] = {}
        self.rules: dict[str, Rule] = {}
        self.forms: dict[str, Form] = {}
        self.examples: list[Example] = []
        self.hints: dict[str, list[Hint]] = {}
        self.hint_clauses: list[Clause] = []
        self.theorems = read_theorems(header for file in parsed for header in file.headers)
        self._scopes = Scopes(parsed, undeclared)
        self._views, keyed = self._scopes.views, self._scopes.keyed
        files = [file._replace(clauses=[keyed(c, file) for c in file.clauses]) for file in parsed]
        for file in files:
            self._read_relations(file)
        for file in files:
            self._read_rules(file)
        if undeclared:
            clauses = (clause for file in files for clause in file.clauses)
            self.relations |= inferred_relations(clauses, self.relations)
        for file in files:
            self._check_heads(file)
        self.clauses = lowered([each for file in files for each in self._resolved(file)])
        names = column_names(self.relations)
        for clause in self.clauses:
            if clause.place.path not in checked:
                validate(clause, names)
        for file in files:
            self._read_hints(file)

    def _visible(self, file: RuleFile) -> dict[str, Relation]:
        return {key: self.relations[key] for key in self._views[file.path].values()}

    def _read_relations(self, file: RuleFile) -> None:
        for header in file.headers:
            if header.kind in RELATION_HEADERS:
                name, columns = header.signature()
                assert columns is not None
                key = self._views[file.path][name]
                self.relations[key] = Relation(
                    key,
                    columns,
                    header.kind,
                    " ".join(header.prose.split()),
                    header.place,
                    header.locator(columns),
                    "from" in header,
                    self._scopes.is_private(key),
                    header.variables("rows", ROW_HINTS),
                )

    def _read_rules(self, file: RuleFile) -> None:
        rules: list[Rule] = []
        for header in file.headers:
            if header.kind == "rule":
                rules.append(self._rule(header))
            if finding_name(header):
                if not rules:
                    raise header.error("", "finding: belongs below a # rule: header")
                rules[-1].forms.append(self._form(header, rules[-1], file))
            elif header.kind in EXAMPLE_KINDS:
                self.examples.append(read_example(header, rules[-1].name if rules else ""))
        for rule in rules:
            if not rule.forms:
                raise RuleError(f"rule {rule.name} needs a message", rule.place)

    def _rule(self, header: Header) -> Rule:
        [name], groups = header.names("rule"), header.names("group") or ("custom",)
        if name in self.rules:
            raise header.error("rule", f"{name} is already a rule, at {self.rules[name].place}")
        explanation = header.prose or name.replace("-", " ").capitalize()
        level = _level(header) or "error"
        self.rules[name] = Rule(name, groups, level, explanation, header.place, [])
        return self.rules[name]

    def _form(self, header: Header, rule: Rule, file: RuleFile) -> Form:
        key = self._views[file.path][finding_name(header)]
        columns = self._finding_columns(header, rule, key, file)
        if "message" not in header:
            raise header.error("", f"finding {key} needs a message")
        at = header.locator(columns) or _default_locator(columns)
        meaning = f"Reported by {rule.name}."
        self.relations[key] = Relation(key, columns, "finding", meaning, header.place, at)
        self.forms[key] = Form(
            key,
            columns,
            header.template("message", columns),
            header.template("alone", {**columns, "message": "", "place": ""}, "\n"),
            at,
            header.variables("each", columns),
            _level(header) if header.kind == "finding" else "",
        )
        self.hints[key] = []
        return self.forms[key]

    def _finding_columns(self, header: Header, rule: Rule, key: str, file: RuleFile) -> Columns:
        """A finding's columns: from its header, else a `relation` header, else its first clause."""
        columns = header.signature()[1] if header.kind == "finding" else None
        if columns is not None:
            return columns
        if key in self.relations:
            return self.relations[key].columns
        first = next((each for each in file.clauses if each.head.relation == key), None)
        if first is None:
            raise header.error("", f"rule {rule.name} needs a clause with the head {key}(...)")
        return inferred_columns(first, self.relations)

    def _check_heads(self, file: RuleFile) -> None:
        for clause in file.clauses:
            head = clause.head
            if head.relation not in self.relations:
                columns = inferred_columns(clause, self.relations)
                relation = Relation(head.relation, columns, "public", "", head.place)
                advice = f"; declare it with # relation: {relation.signature}"
                advice += did_you_mean(head.relation, self._addable(file))
                raise RuleError(f"unknown relation {head.relation}{advice}", head.place)
            self._scopes.check_head(head, file)

    def _addable(self, file: RuleFile) -> list[str]:
        """The relations for which this file may have clauses."""
        visible = (self.relations.get(key) for key in self._views[file.path].values())
        return [r.name for r in visible if r and (r.role == "open" or r.place.path == file.path)]

    def _resolved(self, file: RuleFile) -> list[Clause]:
        visible = self._visible(file)
        names = column_names(visible)
        clauses = [resolved(clause, names) for clause in file.clauses]
        for clause in () if file.path in self._checked else clauses:
            check_kinds(clause, visible)
        # A built-in file may name a rule whose file was deleted; the audit reports that.
        for clause in () if file.built_in else clauses:
            self._check_rule_names(clause)
        return clauses

    def _check_rule_names(self, clause: Clause) -> None:
        known: dict[str, Collection[str]] = {"finding": self.forms, "rule": self.rules}
        for atom in clause.head, *clause.conditions:
            if isinstance(atom, Atom) and atom.relation in self.relations:
                kinds = self.relations[atom.relation].columns.values()
                for term, kind in zip(atom.terms, kinds, strict=True):
                    if kind in known and isinstance(term, str) and term not in known[kind]:
                        advice = did_you_mean(term, known[kind])
                        raise RuleError(f"no {kind} {term}{advice}", atom.place)

    def _read_hints(self, file: RuleFile) -> None:
        view, visible, above = self._views[file.path], self._visible(file), ""
        names = column_names(visible)
        for header in file.headers:
            above = finding_name(header) or above
            if header.kind != "hint":
                continue
            if not above and "for" not in header:
                raise header.error("hint", "a hint follows its finding, or names it with for:")
            for name in header.words("for") or [above]:
                form = self.forms.get(view.get(name, ""))
                if form is None:
                    raise header.error("for", f"no finding {name}{did_you_mean(name, self.forms)}")
                when = resolved(self._scopes.keyed(hint_conditions(header, form), file), names)
                hints = self.hints[form.relation]
                hint, clauses = read_hint(header, form, len(hints), when, visible)
                hints.append(hint)
                self.hint_clauses += clauses


def parse_rule_file(source: Source, built_in: bool) -> RuleFile:
    if source.undecodable:
        raise RuleError("not readable as text; save the file as UTF-8", source.undecodable)
    text = re.sub(r"\r\n?", "\n", source.text)
    clauses = [as_clause(statement) for statement in parse(text, source.path)]
    return RuleFile(source.path, built_in, read_headers(text, source.path), clauses)


def _level(header: Header) -> str:
    if header.text("level") not in ("", "error", "warning"):
        raise header.error("level", "a level is error or warning")
    return header.text("level")


def _default_locator(columns: Columns) -> Locator | None:
    """The first block among the columns, narrowed to its reference or arg if there is one."""
    first = {kind: name for name, kind in reversed(columns.items())}
    blocks = [name for name, kind in columns.items() if kind in BLOCK_KINDS]
    if not blocks:
        return Locator(first["type"]) if "type" in first else None
    if "index" in first:
        return Locator(blocks[0], ("inputs", first["index"]))
    within = [first[kind] for kind in ("arg", "pointer") if kind in first]
    return Locator(blocks[0], ("args", *within) if "arg" in first else ())
