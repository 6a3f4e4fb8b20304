"""Which relation a name means in each rule file, and which files may add to it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spade_logic.datalog.language.resolution import BUILT_INS
from spade_logic.datalog.language.syntax import Atom, Clause
from spade_logic.rulebook.headers import Header
from spade_logic.support.errors import Place, RuleError
from spade_logic.support.resources import shown_path

RELATION_HEADERS = ("input", "public", "open", "relation", "bookkeeping")
_HELPERS = ("relation", "bookkeeping")


class RuleFile(NamedTuple):
    path: str
    built_in: bool
    """Whether it belongs to the built-in rules, or to a copy that takes their place."""
    headers: list[Header]
    clauses: list[Clause]


class _Declared(NamedTuple):
    name: str
    role: str
    file: RuleFile
    place: Place

    @property
    def private(self) -> bool:
        """A helper is private if its file has a rule. A file with no rule exists to share them."""
        return self.role in _HELPERS and any(each.kind == "rule" for each in self.file.headers)


class Scopes:
    """Gives each relation a unique key: its name, with a ' for each earlier relation of that name.

    A built-in file sees its own relations, then the shared built-in ones. A user's file sees its
    own, then those that users' files share, and last the built-in ones. So a new built-in name
    never breaks it.
    """

    def __init__(self, files: Sequence[RuleFile], undeclared: bool) -> None:
        self._declared: dict[str, _Declared] = {}
        self._own: dict[str, dict[str, str]] = {file.path: {} for file in files}
        self._built_in: dict[str, str] = {}
        self._users: dict[str, str] = {}
        declared = [each for file in files for each in _declarations(file)]
        for each in sorted(declared, key=lambda each: (not each.file.built_in, each.private)):
            self._add(each)
        for file in files if undeclared else ():
            for head in (clause.head for clause in file.clauses):
                if self._is_free(head.relation, file):
                    self._add(_Declared(head.relation, "open", file, head.place))
        self.views = {file.path: self._view(file) for file in files}
        """For each file's path, the key of each name that the file can see."""

    def _view(self, file: RuleFile) -> dict[str, str]:
        return {**self._built_in, **({} if file.built_in else self._users), **self._own[file.path]}

    def is_private(self, key: str) -> bool:
        return key in self._declared and self._declared[key].private

    def keyed(self, clause: Clause, file: RuleFile) -> Clause:
        """The clause with keys in place of names. An unknown name stays as it is."""
        view = self.views[file.path]

        def with_key(atom: Atom) -> Atom:
            name = atom.relation
            if name not in view and name not in BUILT_INS and self.is_private(name):
                owner = shown_path(self._declared[name].file.path)
                reason = f"{name} is private to {owner}; to share it, declare it with # public:"
                raise RuleError(reason, atom.place)
            return atom._replace(relation=view.get(name, name))

        return clause.with_atoms(with_key)

    def check_head(self, head: Atom, file: RuleFile) -> None:
        owner = self._declared[head.relation]
        if owner.role == "input":
            raise RuleError(f"no clause may add to {owner.name}", head.place)
        if owner.role != "open" and owner.file.path != file.path:
            reason = (
                f"{owner.name} belongs to {shown_path(owner.file.path)}, and is no open table; "
                f"for a relation of your own, declare it here with # relation: {owner.name}(...)"
            )
            raise RuleError(reason, head.place)

    def _add(self, new: _Declared) -> None:
        own = self._own[new.file.path]
        side = self._built_in if new.file.built_in else self._users
        earlier = own.get(new.name) or (None if new.private else side.get(new.name))
        if new.name in self._built_in and self._declared[new.name].role == "open":
            earlier = new.name  # Facts added to a second table of its name would do nothing.
        if earlier:
            reason = f"{new.name} is already declared at {self._declared[earlier].place}"
            raise RuleError(reason, new.place)
        key = new.name
        while key in self._declared:
            key += "'"
        self._declared[key], own[new.name] = new, key
        if not new.private:
            side[new.name] = key

    def _is_free(self, name: str, file: RuleFile) -> bool:
        """Whether a clause may declare this name: it is new, or only that of a built-in helper."""
        key = self._view(file).get(name)
        owner = self._declared[key] if key else None
        return owner is None or (
            owner.role in _HELPERS and owner.file.built_in and not file.built_in
        )


def finding_name(header: Header) -> str:
    """The finding that a header declares, or "" if it declares none."""
    if header.kind == "finding":
        return header.signature()[0]
    is_short_form = header.kind == "rule" and "message" in header
    return header.text("rule").replace("-", "_") if is_short_form else ""


def _declarations(file: RuleFile) -> Iterator[_Declared]:
    findings = [(finding_name(header), header) for header in file.headers]
    for name, header in findings:
        if name:
            yield _Declared(name, "finding", file, header.place)
    reported = {name for name, _ in findings}
    for header in file.headers:
        if header.kind in RELATION_HEADERS:
            name = header.signature()[0]
            # Beside a finding of its name, a `relation` header only gives the columns.
            if header.kind != "relation" or name not in reported:
                yield _Declared(name, header.kind, file, header.place)
