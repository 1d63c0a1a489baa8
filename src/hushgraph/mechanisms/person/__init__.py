"""Mechanisms that protect all the ties of one person."""
