"""Reads, validates and audits the reference release, the earlier resume dataset that has no manifest."""
