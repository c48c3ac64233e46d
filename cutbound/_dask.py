"""What every job on a Dask cluster needs. Importing this imports Dask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .errors import InputError, WrongType

try:
    import distributed as _distributed
except ImportError:
    raise ImportError('A scheduler needs Dask: install the extra "cutbound[dask]".') from None

# Dask is only partly annotated.
distributed: Any = _distributed


@contextmanager
def connected(scheduler: Any, option: str) -> Iterator[Any]:
    """A client for the argument of that name. One that this opens, it also closes."""
    if isinstance(scheduler, distributed.Client):
        yield scheduler
    elif isinstance(scheduler, str) and scheduler:
        with distributed.Client(scheduler, set_as_default=False) as client:
            yield client
    else:
        raise WrongType(f"{option} must be an address or a distributed.Client, not {scheduler!r}.")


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
