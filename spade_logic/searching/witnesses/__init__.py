"""Candidate pipelines. Each is checked by the ordinary engine, so a bug here proves nothing."""
