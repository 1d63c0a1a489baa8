"""What the collector runs: each sees reports and public values only."""
