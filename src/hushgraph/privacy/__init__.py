"""Guarantees, randomness, samplers and budgets. Knows no graph."""
