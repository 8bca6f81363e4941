"""The interfaces that a generator and its families implement, and the types that they exchange with the pipeline."""
