"""The names that explicit references can give to outputs and inputs.

Real types have dozens of port names between them, and a proof would go through each. If the slice
never compares the ports of two types, every type can call its ports by the same few names.
"""

from collections.abc import Mapping, Sequence, Set

from spade_logic.datalog.language.syntax import Var
from spade_logic.datalog.language.values import Value
from spade_logic.rulebook.interface import EXPLICIT
from spade_logic.searching.domains import OTHER, Domains
from spade_logic.searching.owners import Column, Owners, joined_columns
from spade_logic.searching.slicing import KEPT, Slice


class PortNames:
    """For `explicit` or for `aimed`. `part` is the slice with its tables renamed."""

    def __init__(self, domains: Domains, part: Slice, relation: str) -> None:
        self.part = part
        self._domains = domains
        self._relation = relation
        self._shared: Mapping[Value, Mapping[Value, str]] = {}
        patterns = {name: use[1] for name, use in part.inputs.items() if use[0] == relation}
        if patterns and all(isinstance(pattern[2], Var) for pattern in patterns.values()):
            self._share(
                {(n, each.count(KEPT) - 1) for n, each in patterns.items() if each[2] == KEPT}
            )

    def choices(self) -> list[str]:
        if not self._shared:
            return self._domains.port_names(self._relation)
        shared = (name for each in self._domains.good for name in self._shared[each].values())
        return sorted({OTHER, *shared})

    def real(self, type_name: str, name: str) -> str:
        if not self._shared or not name:
            return name
        ports = self._shared.get(type_name, {}).items()
        undeclared = OTHER if name == OTHER else f"{OTHER}_{name}"
        return next((str(real) for real, shared in ports if shared == name), undeclared)

    def _share(self, seeds: Set[Column]) -> None:
        part = self.part
        shared: dict[Value, Mapping[Value, str]] = {
            name: _numbered(*ports) for name, ports in self._ports().items()
        }
        names = joined_columns(part, seeds)
        types = {}
        for name, at in names - seeds:
            if name in part.tables:
                rows = part.tables[name]
                columns = range(len(next(iter(rows))))
                owners = [c for c in columns if all(r[at] in shared.get(r[c], ()) for r in rows)]
                if not owners:
                    return
                types[name, at] = owners[0]
            elif name in part.inputs:
                return
        if Owners(part, names, types).are_consistent():
            tables = dict(part.tables)
            for (name, at), owner in types.items():
                renamed = ((row, shared[row[owner]][row[at]]) for row in tables[name])
                tables[name] = {(*row[:at], new, *row[at + 1 :]) for row, new in renamed}
            self.part, self._shared = part._replace(tables=tables), shared

    def _ports(self) -> dict[str, tuple[list[str], Set[str]]]:
        """Each type's ports on this side, and which of them are args."""
        types, args = self._domains.project.catalog.everything, self._domains.all_args
        if self._relation == EXPLICIT:
            return {name: ([p.name for p in each.outputs], set()) for name, each in types.items()}
        return {n: ([p.name for p in each.inputs], args[n].keys()) for n, each in types.items()}


def _numbered(ports: Sequence[str], args: Set[str]) -> dict[Value, str]:
    """The new names sort as the real ones do. Args go between the others, to keep those few."""
    names: dict[Value, str] = {}
    major = minor = 0
    for port in sorted(ports):
        major, minor = (major, minor + 1) if port in args else (major + 1, 0)
        names[port] = f"port_{major:04}_{minor:04}"
    return names
