"""Graphs that join each row of a matrix to its nearest neighbours."""
