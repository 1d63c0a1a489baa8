"""What all local protocols share: their form, their simulation, and randomized response."""
