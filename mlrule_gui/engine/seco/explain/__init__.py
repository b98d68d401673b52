"""The learner's searches, run again for people to follow."""
