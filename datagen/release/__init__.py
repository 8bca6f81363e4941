"""Releases: merging datasets for publication, hidden test sets, and reproduction."""
