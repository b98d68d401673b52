"""Rapp's separate-and-conquer learner and its baselines."""
