"""Stratified Datalog: the language, its two engines, and proofs. Nothing here knows Spade."""
