"""One module for each command. It has `add_to`, which declares its options, and `run`."""
