"""Tables and label lists as people save them. Knows no graph."""

from hushgraph.files.labels import read_groups, read_labels

__all__ = ["read_groups", "read_labels"]
