"""What is published. Every field is safe to show, and nothing here sees a graph."""
