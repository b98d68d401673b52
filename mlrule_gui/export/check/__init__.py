"""Runs an exported program on the user's file, and compares its answers with the model's."""
