"""An explanation as indented text. By default, each proof is pruned to one screen."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from spade_logic.datalog.language.syntax import show_expression
from spade_logic.datalog.proofs.search import Fact
from spade_logic.querying.explanation import Explanation
from spade_logic.querying.proof_tree import ESSENTIAL, Node, ProofTree
from spade_logic.reports.report import as_text, one_line
from spade_logic.support.text import counted

_SCREEN_LINES = 20
_WIDEST_INDENT = 30
_MORE = "  ... --depth N shows N levels, and --depth 0 or --format json every step"

Opened = dict[Node, list[Node]]
"""The nodes whose children are shown."""


def explanation_text(explanation: Explanation) -> str:
    return as_text(_lines(explanation))


def _lines(explanation: Explanation) -> Iterator[str]:
    tree = ProofTree(explanation)
    if explanation.question is None and not explanation.claims:
        yield "No findings. To see why a rule is quiet, give its relation as a goal."
    for number, (fact, finding) in enumerate(explanation.claims):
        yield from [""] * bool(number)
        yield one_line(finding) if finding else _answer(explanation, fact)
        yield from _indented([tree.proof(fact)] if finding else tree.premises(fact), explanation)
    if explanation.total > len(explanation.claims):
        more = counted(explanation.total - len(explanation.claims), "more answer")
        yield from ("", f"... and {more}; fill in a variable to explain one of them.")
    if explanation.reasons:
        yield "no"
        yield from _indented(tree.why_not(explanation.reasons), explanation)


def _answer(explanation: Explanation, fact: Fact) -> str:
    pairs = explanation.answer(fact).items()
    said = ", ".join(f"{name} = {show_expression(value)}" for name, value in pairs)
    return f"yes, with {said}" if said else "yes"


def _indented(roots: list[Node], explanation: Explanation) -> Iterator[str]:
    screen = _one_screen(roots) if explanation.depth is None else None
    deepest = explanation.depth or float("inf")
    stack = [(1, node) for node in reversed(roots)]
    proved: set[Fact | None] = set()
    cut = False
    while stack:
        depth, node = stack.pop()
        mark = ""
        if screen is not None and node in screen:
            stack += [(depth + 1, child) for child in reversed(screen[node])]
            mark = "  (from other lines here)" if node.fact and not screen[node] else ""
        elif node.fact and node.fact in proved:
            mark = "  (as above)"
        elif screen is None and (depth < deepest or not node.fact):
            stack += [(depth + 1, child) for child in reversed(node.children())]
        elif node.fact or (node.priority == ESSENTIAL and node.children()):
            mark, cut = "  ...", True
        if mark != "  ...":
            proved.add(node.fact)
        indent = "  " * min(depth, _WIDEST_INDENT) + f"[{depth}] " * (depth > _WIDEST_INDENT)
        yield indent + node.text + mark
    if cut:
        yield _MORE


def _one_screen(roots: list[Node]) -> Opened:
    """Opens nodes in order of priority, while they fit on a screen. No line comes twice."""
    opened: Opened = {}
    proved: set[Fact | None] = set()
    shown: set[str] = set()
    numbers, room = count(), _SCREEN_LINES - len(roots)
    waiting = sorted((-node.priority, next(numbers), node) for node in roots)
    while waiting and room > 0:
        node = heappop(waiting)[2]
        if node.priority <= 0 or (node.fact and node.fact in proved):
            continue
        children = [child for child in node.children() if child.text not in shown]
        if len(children) <= room or not opened:
            opened[node] = children
            proved.add(node.fact)
            room -= len(children)
            shown.update(child.text for child in children)
            for child in children:
                heappush(waiting, (-child.priority, next(numbers), child))
    return opened
