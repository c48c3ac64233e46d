"""One module for each command. Its `add_to` returns its parser, and its `run` does its work."""
