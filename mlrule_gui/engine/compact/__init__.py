"""The default learner: a short list chosen from a pool of rules."""
