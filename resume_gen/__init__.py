"""The resume family: interrupted tasks."""
