"""The entrypoint that every example manifest names. These blocks are only checked, never run."""
