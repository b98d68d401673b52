"""The tabs about the list as a whole."""
