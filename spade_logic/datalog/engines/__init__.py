"""The ways to evaluate a program: compiled Python, pyDatalog, and an export to clingo."""
