"""A house source that reads ProcTHOR house files."""
