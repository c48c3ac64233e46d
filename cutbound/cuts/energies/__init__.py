"""Labelings with any number of labels, and the grids that they often lie on."""
