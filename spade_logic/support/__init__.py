"""Plumbing that every stage shares: errors, files, Git, credentials and text."""
