"""Triangles: by a trusted holder, and in one or two local rounds."""
