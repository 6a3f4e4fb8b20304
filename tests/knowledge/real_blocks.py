"""Spade's own manifests, where ../shared has them."""

import pytest
from kit import ROOT

REAL = ROOT.parent / "shared" / "conformance" / "collections"
needs_real = pytest.mark.skipif(not REAL.is_dir(), reason="needs ../shared")
