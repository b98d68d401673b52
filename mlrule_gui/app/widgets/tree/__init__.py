"""Draws a search as a tree, for the Search tree page and the Pruning lab."""
