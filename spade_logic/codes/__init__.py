"""Renaming, binding and converting short codes without losing their UUIDs."""
