"""Plumbing that every stage shares: errors, limits, files and text."""
