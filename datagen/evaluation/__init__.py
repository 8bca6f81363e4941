"""Evaluation on a dataset: row selection, solver views, and grading on both tracks. `datagen.api` exports it."""
