"""Tables and label lists as people save them. Knows no graph."""
