"""What a participant runs: each takes the ties of a block of nodes, and returns their reports."""
