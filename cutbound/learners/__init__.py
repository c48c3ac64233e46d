"""Labels from labels."""
