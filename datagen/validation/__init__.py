"""Validates a dataset by running checks on its files. The entry point is `runner.validate_dataset`."""
