"""Finding the best head for one body."""
