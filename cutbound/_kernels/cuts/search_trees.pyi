from typing import final

from .network import ResidualNetwork

@final
class Forests: ...

def solve(network: ResidualNetwork, budget: int) -> bool: ...
