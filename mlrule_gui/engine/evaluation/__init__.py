"""Measures, folds and the comparison of learners."""
