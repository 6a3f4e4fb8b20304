"""A folder of rules/ that has a schema of its own, and so is a program apart from the checks."""

import os
import pickle
from typing import TYPE_CHECKING

from spade_logic.datalog.engines.model import Solver
from spade_logic.documents.source import Source
from spade_logic.rulebook.rule_files import compiler_stamp, files_under
from spade_logic.support.cache import cached
from spade_logic.support.resources import BUILT_IN_RULES, grammar

if TYPE_CHECKING:
    from spade_logic.datalog.passes.strata import Stratum

# For the join planner: the values in each column, by its name. Any other grows with the pipeline.
_FEW_VALUES = {"Side": 2.0, "Index": 4.0, "Output": 4.0, "Input": 4.0, "Depth": 4.0, "Part": 4.0}
_FEW_VALUES |= {"Type": 1000.0, "Name": 30.0, "Value": 30.0, "Version": 30.0}


def open_program(name: str, engine: str) -> dict[str, Solver]:
    files = files_under(os.path.join(BUILT_IN_RULES, name))
    sources = [Source.read(file) for file in files if file.endswith(".dl")]

    def solvers() -> dict[str, Solver]:
        from spade_logic.datalog.engines.solvers import solvers

        return solvers(_strata(sources), engine)

    if engine != "compiled":
        return solvers()
    inputs = [source.data for source in sources], grammar("rules.lark"), compiler_stamp()
    return dict(pickle.loads(cached(name, inputs, lambda: pickle.dumps(solvers()))))


def _strata(sources: list[Source]) -> "list[Stratum]":
    from spade_logic.datalog.passes.arranging import arrange
    from spade_logic.datalog.passes.sizes import MANY, Size
    from spade_logic.rulebook.declarations import Declarations, parse_rule_file

    declared = Declarations([parse_rule_file(source, True) for source in sources])
    sizes = {}
    for relation in declared.relations.values():
        if relation.role == "input":
            distinct = tuple(_FEW_VALUES.get(column, MANY) for column in relation.columns)
            sizes[relation.name] = Size(4 * max(distinct), distinct)
    return arrange(declared.clauses, sizes=sizes)
