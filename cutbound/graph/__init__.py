"""The graph container, labels and generators."""
