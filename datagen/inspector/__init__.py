"""The static site for browsing a dataset."""
