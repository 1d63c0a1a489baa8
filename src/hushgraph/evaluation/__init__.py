"""Experiments on public or generated graphs. Nothing here is for publication."""
