"""One seed, and an independent stream for each purpose.

With a shared stream, a tie-break could depend on who was labelled.
"""

import hashlib
import secrets

import numpy as np

from ._typing import Array, Seed
from .errors import InputError, WrongType


def generator(rng: Seed, name: str = "rng") -> np.random.Generator:
    """What every `rng` argument goes through."""
    if isinstance(rng, np.random.RandomState):  # which NumPy takes only from release 2.2
        return np.random.default_rng(rng.randint(2**32, size=4, dtype=np.uint32))
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        fault = f"must be a whole number from 0, not {rng!r}."
        if isinstance(error, TypeError):
            fault += " A NumPy generator or None serves too."
            raise WrongType(fault, argument=name) from None
        raise InputError(fault, argument=name) from None


class Streams:
    """The independent generators that follow from one `rng` argument."""

    def __init__(self, rng: Seed) -> None:
        self._key = generator(rng).bit_generator.random_raw(2).astype("<u8").tobytes()

    def of(self, purpose: str, index: int = 0, *, salt: Array | None = None) -> np.random.Generator:
        """The same arguments give the same stream. Any change in `salt` gives a fresh one."""
        digest = hashlib.sha256(self._key + f"{purpose}/{index}/".encode())
        if salt is not None:
            digest.update(salt.astype("<i8").tobytes())
        return np.random.default_rng(np.frombuffer(digest.digest(), "<u4", 4))


def fresh_seed() -> int:
    return secrets.randbits(128)


def recordable_seed(rng: Seed, name: str = "rng") -> int:
    """`rng` if it is a number, or else a number drawn from it."""
    streams = Streams(generator(fresh_seed() if rng is None else rng, name))
    if isinstance(rng, int | np.integer):
        return int(rng)
    return int(streams.of("suite").integers(2**53))
