"""Published results as HTML: the report, and what a notebook shows. Never sees a graph."""
