"""Counts by a trusted holder of the whole graph."""
