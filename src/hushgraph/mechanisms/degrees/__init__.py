"""What follows from degrees: ties, stars, the degrees themselves, and their distribution."""
