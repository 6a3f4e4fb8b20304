"""Trying fixes, and making those that do no harm."""
