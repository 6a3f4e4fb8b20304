"""What clauses and values are, and how text becomes clauses."""
