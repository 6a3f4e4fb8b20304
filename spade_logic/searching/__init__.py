"""Bounded search over pipelines, through clingo.

"None" rests on `deciding`, `search` and `datalog/engines/clingo.py`. `witnesses` only proposes
pipelines, each of which is checked by the ordinary engine.
"""
