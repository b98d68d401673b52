"""Small head searches to teach with: the thesis's examples and claims, put to the test."""
