"""Figures without Qt, shared by the app, the report and notebooks."""
