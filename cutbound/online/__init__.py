"""Predict each vertex as it arrives, then learn its class, with a bound on the mistakes."""

from .predictor import OnlinePredictor
from .router import TreeRouter
from .theory import path_adversary, published_bounds

__all__ = ["OnlinePredictor", "TreeRouter", "path_adversary", "published_bounds"]
