"""Growing the body of one rule."""
