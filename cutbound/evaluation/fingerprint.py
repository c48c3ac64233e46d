"""Tell whether a learner or a table is the one that an earlier run had, in any process.

A hash of a pickle, such as joblib's or Dask's, would not serve. A pickle names an importable
function without its code, and its bytes vary with line numbers, hash seeds and which equal strings
happen to be one object. Results files store these digests, so they must never change.
"""

import copyreg
import hashlib
import random
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np
from scipy.sparse import sparray, spmatrix

_ATOMS = (type(None), bool, int, float, complex, str, range, slice, type(...))
# A learner that draws its own random numbers is not repeatable, whatever their state.
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_BOOKKEEPING = {"__firstlineno__", "__slotnames__", "_abc_impl"}

# From the digest that a value had after a run in this process, to the one that it had before.
_before_the_run: dict[str, str] = {}


def fingerprint(value: Any) -> str:
    """A digest of the user's own code, and of all values that it refers to, however indirectly.

    It stops at installed packages. What cannot be pickled, such as a lock, counts by its type.
    """
    digest = _digest(value)
    return _before_the_run.get(digest, digest)


@contextmanager
def keeping_fingerprint(value: Any, digest: str) -> Iterator[None]:
    """Keep a value's fingerprint, though the block changes it: a learner may fill a cache."""
    try:
        yield
    finally:
        _before_the_run[_digest(value)] = digest


def _digest(root: Any) -> str:
    digest = hashlib.sha256()
    # Holding each value keeps its id from being used again.
    visited: dict[int, tuple[int, Any]] = {}
    pending = [root]
    while pending:
        value = pending.pop()
        if type(value) in _ATOMS:
            digest.update(f"{value!a};".encode())
        elif type(value) is bytes:
            digest.update(b"%d bytes;" % len(value))
            digest.update(value)
        elif id(value) in visited:
            digest.update(b"as %d;" % visited[id(value)][0])
        else:
            if not isinstance(value, tuple | frozenset | np.dtype):  # shared or not by chance
                visited[id(value)] = len(visited), value
            parts = _parts(value)
            digest.update(f"{type(value).__name__!a} of {len(parts)};".encode())
            pending += parts
    return digest.hexdigest()[:16]


def _parts(value: Any) -> list[Any]:
    if type(value) in (list, tuple):
        return list(value)
    if type(value) is dict:
        return [*value, *value.values()]
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names, value.co_exceptiontable]
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, type):
        if _is_installed(value.__module__):
            return [value.__module__, value.__qualname__]
        members = sorted(vars(value).keys() - _BOOKKEEPING)
        return [value.__bases__, {name: vars(value)[name] for name in members}]
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, sparray | spmatrix):  # its attributes include caches
        entries = cast(Any, value).tocoo()
        return [entries.shape, *entries.coords, entries.data]
    if isinstance(value, _GENERATORS):
        return []
    return _state(value)


def _function_parts(function: FunctionType) -> list[Any]:
    cells = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not yet assigned
            cells.append(cell.cell_contents)
    own = [function.__code__, function.__defaults__, function.__kwdefaults__]
    if _is_installed(function.__globals__.get("__name__")):
        return [function.__module__, *own, *cells]
    names = sorted(set(_names_in(function.__code__)))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    # Of the user's own modules, it may use any member that it names.
    reached, modules = [*cells, *used.values()], set()
    for value in reached:
        is_new = isinstance(value, ModuleType) and value not in modules
        if is_new and not _is_installed(value.__name__):
            modules.add(value)
            reached += [vars(value)[name] for name in names if name in vars(value)]
    return [*own, list(used), reached]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _state(value: Any) -> list[Any]:
    """What pickling would store."""
    try:
        if _is_tensor(value):  # its pickle holds an address
            return [value.detach().cpu().to_dense().numpy()]
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [reduced, getattr(value, "__wrapped__", None)]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]
    except Exception:
        return [type(value), getattr(value, "__dict__", None)]


def _is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _is_installed(module_name: str | None) -> bool:
    package = (module_name or "__main__").partition(".")[0]
    if package in ("cutbound", *sys.builtin_module_names):
        return True
    file = getattr(sys.modules.get(module_name or ""), "__file__", None)
    if package == "__main__" or file is None:
        return False
    # An environment may borrow the packages of another, so no list of folders would be whole.
    is_library = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    return is_library or file.startswith(sysconfig.get_path("stdlib"))
