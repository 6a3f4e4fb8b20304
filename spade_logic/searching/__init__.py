"""Searching every small pipeline, with clingo, for one that meets a goal."""
