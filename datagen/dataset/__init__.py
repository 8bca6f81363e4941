"""The files of a dataset: their layout, their models, and their readers and writers."""
