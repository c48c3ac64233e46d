"""Label a graph from a random few of its vertices, and certify how many labels can be wrong.

Four arguments mean the same everywhere. `graph` is a `Graph`, or anything that ``Graph()`` takes.
`rng` is a seed or a NumPy generator, or None for a fresh seed. `n_jobs` counts threads: None and -1
mean every core, and -2 all but one. `progress` says whether to show a bar for long work.
"""

import lazy_loader

__version__ = "0.3.0"

# The public names are those in __init__.pyi. Each is imported on first use, so that a command pays
# only for what it runs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# A star import must work without the extras.
__all__ = [name for name in __all__ if name not in ("estimators", "plot", "report")]
