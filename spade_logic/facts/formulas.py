"""The syntax tree of an arg's text when it is read as a Python expression. Nothing is ever run."""

import ast
import warnings
from functools import lru_cache

from spade_logic.datalog.language.values import LARGEST_NUMBER, Value, number

_LONGEST = 10_000
_SYMBOLS = {
    **{"Add": "+", "Sub": "-", "Mult": "*", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**"},
    **{"BitAnd": "&", "BitOr": "|", "BitXor": "^", "Invert": "~", "USub": "-", "UAdd": "+"},
    **{"Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Eq": "==", "NotEq": "!="},
    "NotIn": "in",
}
# A node's number, its parent's, its place among the parent's operands, its kind and its label.
Node = tuple[int, int, int, str, Value]


@lru_cache(maxsize=2**17)  # One fact reads the faults of every text, and the next its nodes.
def parsed(text: str) -> list[Node] | str:
    """The nodes, parents first, or why the text is no expression. Too large a text has no nodes."""
    try:
        with warnings.catch_warnings(action="ignore"):
            # Like eval, this ignores leading blanks.
            root = ast.parse(text.lstrip(" \t"), mode="eval").body if len(text) < _LONGEST else None
    except (SyntaxError, ValueError) as error:
        return error.msg if isinstance(error, SyntaxError) else str(error)
    except (RecursionError, MemoryError):
        return []
    nodes: list[Node] = []
    queue: list[tuple[ast.AST, int, int]] = [(root, 0, 0)] if root else []
    for node, parent, place in queue:
        kind, label, operands = _described(node)
        nodes.append((len(nodes) + 1, parent, place, kind, label))
        queue += [(each, len(nodes), index) for index, each in enumerate(operands, 1)]
    return nodes


def _symbol(operator: ast.AST) -> str:
    name = type(operator).__name__
    return _SYMBOLS.get(name, name.lower())


def _described(node: ast.AST) -> tuple[str, Value, list[ast.expr] | list[ast.AST]]:
    """A node's kind, label and operands."""
    match node:
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return _described(ast.Constant(-value))
        case ast.Constant(int() | float() as value) if abs(value) <= LARGEST_NUMBER:
            return "decimal" if isinstance(value, float) else "integer", number(value + 0), []
        case ast.Name(name, ast.Load()):
            return "name", name, []
        case ast.Name(name) | ast.arg(name):
            return "local", name, []
        case ast.Call(ast.Name(name), operands, []):
            return "call", name, operands
        case ast.Attribute(owner, name):
            return "attribute", name, [owner]
        case ast.BinOp(left, operator, right):
            return "operator", _symbol(operator), [left, right]
        case ast.UnaryOp(operator, operand):
            return "operator", _symbol(operator), [operand]
        case ast.BoolOp(operator, operands):
            return "operator", _symbol(operator), operands
        case ast.IfExp(test, body, otherwise):
            return "operator", "if", [test, body, otherwise]
        case ast.Compare(left, [operator, *_], others):
            return "comparison", _symbol(operator), [left, *others]
    return "other", type(node).__name__, list(ast.iter_child_nodes(node))
