"""Questions about pipelines: goals, proofs, fact exports and graphs."""
