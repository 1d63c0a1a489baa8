"""Synthetic graphs: measure a few things privately, fit a model to them, and draw from it."""
