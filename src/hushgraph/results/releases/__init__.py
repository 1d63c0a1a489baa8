"""What is published, and how it answers queries. Never imports the graph."""
