"""The heuristic value of a rule."""
