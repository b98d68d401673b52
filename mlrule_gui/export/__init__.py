"""The model file, and one module per export format."""
