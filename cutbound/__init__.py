"""Label a graph from a random few of its vertices, and certify how many labels can be wrong."""

from . import bounds
from .cuts.cut import Cut, cut_size
from .cuts.flow import Flow, max_flow
from .cuts.multiway import multiway_cut
from .cuts.st import min_cut
from .files.readers import read_graph, read_labels
from .graph import datasets
from .graph.container import Graph

__version__ = "0.1.0"
