"""Minimum cuts between sources and sinks, and maximum flows."""
