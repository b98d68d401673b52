"""Writes models, projects, predictions and rules to files."""
