"""The checks that apply to all generators."""
