"""Multi-label measures, the search for target leakage, and the comparison of learners by cross-validation."""
