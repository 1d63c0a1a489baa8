"""Tests of privacy claims: the reconstruction attack, reductions, and an empirical ε."""
