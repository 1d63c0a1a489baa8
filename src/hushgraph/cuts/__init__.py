"""Cuts: mechanisms that see the graph, and the releases that answer without it."""
