"""The figures that the app and the report draw. They need no Qt."""
