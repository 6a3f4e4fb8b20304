"""Questions about the rules: examples, coverage, mutants and comparisons."""
