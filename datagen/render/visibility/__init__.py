"""Visibility queries on a simulated episode, with results as plain data."""
