"""What the window shows, apart from any widget."""
