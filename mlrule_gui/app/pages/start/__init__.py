"""The page that greets a newcomer."""
