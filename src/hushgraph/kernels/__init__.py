"""Compiled loops over arrays. Knows neither graphs nor ε, and is imported only when needed."""
