"""A rule list as one SELECT."""
