"""Figures that are released together: transitivity, the summary and the report."""
