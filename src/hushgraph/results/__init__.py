"""What the statistics return besides a plain `Estimate`. Every field is safe to publish."""
