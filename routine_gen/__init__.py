"""The routine family: infer a home's storage rules from evidence, tested with twin episodes."""
