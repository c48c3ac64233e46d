"""The graph container, and labels on its vertices."""
