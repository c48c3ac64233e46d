"""The command line. It parses, calls the public names, and prints."""

import io
import os
import signal
import sys
import threading
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial

from .._progress import reporting
from ..errors import InputError
from .address_space import fit_address_space
from .inputs import telling_how_files_are_read
from .outputs import check_outputs, writes_to_standard_output
from .parser import build_parser
from .terminal import BAD_INPUT, BROKEN_PIPE, INTERRUPTED, TERMINATED, in_option_terms, tell


def main(argv: Sequence[str] | None = None) -> int:
    if sys.stderr is None:
        # Otherwise the next file to be opened would take its descriptor, and its messages.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    parser = build_parser()
    options = parser.parse_args(argv)
    if options.command is None:
        parser.print_help()
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Like every table, whatever the locale. A path need not be valid text.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        fit_address_space()
        with _unwinding_on_sigterm(), warnings.catch_warnings(), reporting("Reading", None):
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = partial(_tell_warning, options)
            return _run(options)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError as error:
        tell(f"Out of memory. {error}")
    except ImportError as error:
        tell(str(error))
    except InputError as error:
        tell(in_option_terms(error, options))
    return BAD_INPUT


def _tell_warning(options: Namespace, warning: Warning | str, *_: object) -> None:
    tell(in_option_terms(warning, options) if isinstance(warning, InputError) else str(warning))


def _run(options: Namespace) -> int:
    check_outputs(options)
    # A table on standard output must have it to itself.
    aside = redirect_stdout(sys.stderr) if writes_to_standard_output(options) else nullcontext()
    with aside, telling_how_files_are_read():
        return options.run(options) or 0


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """End on SIGTERM by an exception, so that no draft or scratch folder stays behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    is_terminated = threading.Event()

    def unwind(*_: object) -> None:
        is_terminated.set()
        sys.exit(TERMINATED)

    before = signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    except KeyboardInterrupt:
        if is_terminated.is_set():  # DuckDB reports any signal as Ctrl-C
            sys.exit(TERMINATED)
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
