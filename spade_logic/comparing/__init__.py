"""Two versions of a pipeline, compared by the clauses in rules/comparison."""
