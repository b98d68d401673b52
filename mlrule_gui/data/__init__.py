"""Files and frames to a Dataset."""
