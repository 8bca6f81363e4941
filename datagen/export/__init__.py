"""Exports datasets as training data: LeRobot datasets and question sets."""
