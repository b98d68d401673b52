"""What a decision list does, and why: plain values for the app, the CLI and the report. Rules go by index."""
