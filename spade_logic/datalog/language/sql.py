"""The names in a piece of SQL, as sqlglot parses it. This backs the built-in `sql_names`."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice

import sqlglot
from sqlglot import exp

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In, exp.Like)
# On some nested forms, such as array[array[...]], sqlglot's time doubles with each level.
_DEEPEST_BRACKET = 10

# Without a handler, its remarks about odd SQL would go to stderr.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


@lru_cache(maxsize=2**17)  # A rule asks for one role of every text, and then for the next.
def names_by_role(text: str) -> dict[str, list[str]]:
    """The roles are in docs/language.md. A query that reads several tables has no names."""
    depths = accumulate(1 if each in "([{" else -1 for each in re.findall(r"[][(){}]", text))
    if max(depths, default=0) > _DEEPEST_BRACKET:
        return {}
    is_query = text.lstrip()[:6].lower() == "select" and not text.lstrip()[6:7].isidentifier()
    try:
        query = sqlglot.parse_one(text if is_query else f"SELECT * FROM t WHERE {text}")
    except (sqlglot.errors.SqlglotError, RecursionError):
        return {}
    tables = list(query.find_all(exp.Table))
    nested = query.find(exp.Subquery, exp.Exists, exp.Lambda)
    if not isinstance(query, exp.Select) or nested or len(tables) != 1 or tables[0].db:
        return {}
    roles: dict[str, list[str]] = {}
    for role, name in *_columns(query, tables[0]), *(_results(query) if is_query else ()):
        roles.setdefault(role, []).append(name)
    return roles | {"table": [tables[0].name]} if is_query else roles


def _columns(query: exp.Select, table: exp.Table) -> Iterator[tuple[str, str]]:
    # Outside the list of results, a name may be that of a result. A dot may reach into a struct.
    aliases = {result.alias.lower() for result in query.selects}
    in_results = {id(each) for result in query.selects for each in result.find_all(exp.Column)}
    for column in query.find_all(exp.Column):
        if column.is_star or column.table not in ("", table.alias_or_name):
            continue
        if id(column) in in_results or column.name.lower() not in aliases:
            yield "column", column.name
            if column.this.args.get("quoted"):
                yield "quoted", column.name
            yield from ((kind, column.name) for kind in _kinds_needed(column))


def _kinds_needed(column: exp.Column) -> Iterator[str]:
    """A column is used as a number or as text if it meets a literal of that kind."""
    use = column.parent
    if isinstance(use, exp.Mul | exp.Div | exp.Mod):
        yield "number"
    elif isinstance(use, (exp.Add, exp.Sub, *_COMPARISONS)):
        operands = list(islice(use.iter_expressions(), 3))
        if any(each.is_number for each in operands):
            yield "number"
        elif any(each.is_string for each in operands):
            yield "text"


def _results(query: exp.Select) -> Iterator[tuple[str, str]]:
    """The names of a query's results, if each is a plain column or has an alias."""
    # Dialects differ in what they call any other result.
    unnamed = (result for result in query.selects if not result.alias)
    if all(isinstance(result, exp.Column) and not result.table for result in unnamed):
        for result in query.selects:
            yield "result", result.alias_or_name
            for column in result.find_all(exp.Column):
                yield f"for {result.alias_or_name}", column.name
