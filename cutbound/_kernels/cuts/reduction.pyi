from ..._typing import Array
from .network import ResidualNetwork

def fold_terminals(
    network: ResidualNetwork, terminals: Array, strengths: Array | None = None
) -> None: ...
def fix_dominated(
    network: ResidualNetwork,
    margin: int,
    spared: Array | None = None,
    strengths: Array | None = None,
) -> None: ...
