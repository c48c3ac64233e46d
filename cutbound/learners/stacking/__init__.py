"""The default learner, which is stacked generalisation (Wolpert, 1992). Start with `learner.py`."""
