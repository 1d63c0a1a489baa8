"""Local protocols: randomizers that see ties, and apart from them estimators that see reports."""
