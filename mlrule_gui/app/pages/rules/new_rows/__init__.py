"""The list on a new file: each rule then against now, and the update."""
