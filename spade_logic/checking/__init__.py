"""Evaluating the rules on a file, and turning their rows into findings and fixes."""
