"""Arrays in, models out: no Qt, no plots, no files."""
