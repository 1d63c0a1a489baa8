"""Ways to publish cuts: answers to known questions, and releases that answer any."""
