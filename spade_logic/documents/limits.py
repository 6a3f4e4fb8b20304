"""How large a document may be. docs/limits.md states the same figures."""

FILE_BYTES = 64 * 1024 * 1024
NESTING = 200
YAML_EVENTS = 6_000_000
ALIAS_CHARACTERS = 32 * 1024 * 1024
BLOCKS = 250_000
REFERENCES = 500_000
ARGS = 1_500_000
