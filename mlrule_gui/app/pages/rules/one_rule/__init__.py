"""The tabs about the selected rule."""
