"""The covering loops: one rule after another, until the rows are covered."""
