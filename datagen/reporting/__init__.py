"""Builds the tables and plots of a paper from finished runs. It does not need the dataset."""
