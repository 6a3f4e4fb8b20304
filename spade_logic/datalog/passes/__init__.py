"""Analyses and rewrites of a program, which change its cost and never its meaning."""
