"""Bounds on the errors of a labeling, one kind to a file."""
