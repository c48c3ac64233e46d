"""Cuts with no terminals: the lightest of all, those into k parts, and random ones."""
