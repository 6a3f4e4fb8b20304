"""Documents as rows of the input relations that rules/schema.dl declares."""
