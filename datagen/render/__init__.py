"""Renders images and videos of a scene."""
