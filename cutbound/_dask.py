"""What every job on a Dask cluster needs. Importing this imports Dask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .errors import InputError, WrongType

try:
    import distributed as _distributed
except ImportError:
    raise ImportError('A cluster needs Dask: install the extra "cutbound[dask]".') from None

# Dask is only partly annotated.
distributed: Any = _distributed


@contextmanager
def connected(client: Any) -> Iterator[Any]:
    """The user's Dask client, or one for a scheduler's address, which is closed afterwards."""
    if isinstance(client, distributed.Client):
        yield client
    elif isinstance(client, str) and client:
        with distributed.Client(client, set_as_default=False) as opened:
            yield opened
    else:
        fault = f"must be an address or a distributed.Client, not {client!r}."
        raise WrongType(fault, argument="client")


def check_release(release: str) -> Callable[[], None]:
    """A check for a worker to run. An inner function travels as code, whatever is installed."""

    def check() -> None:
        import cutbound

        if cutbound.__version__ != release:
            raise InputError(
                f"A worker has cutbound {cutbound.__version__}, not {release}. Install the same "
                "release everywhere, and run this again."
            )

    return check
