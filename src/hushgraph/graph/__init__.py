"""Graphs and their readers. Sees true ties, and knows no ε."""
