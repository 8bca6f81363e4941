"""Imports the MJCF models of an object library as catalog objects. See docs/objects.md."""
