from typing import final

from .._typing import Array
from .network import Network

@final
class Forests: ...

def suitable_budget(network: Network) -> int: ...
def solve(network: Network, budget: int) -> Array | None: ...
