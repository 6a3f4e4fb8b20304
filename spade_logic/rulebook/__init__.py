"""Rule files, read into relations, rules and a compiled program."""
