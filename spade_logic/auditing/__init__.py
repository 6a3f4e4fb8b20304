"""Testing the rules: examples, coverage, mutants, theorems and comparisons of rule sets."""
