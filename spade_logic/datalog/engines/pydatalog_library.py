"""pyDatalog, imported quietly: without its bytecode, Python warns of an escape in its source."""

import warnings

with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    from pyDatalog import Logic, pyEngine

__all__ = ["Logic", "pyEngine"]
