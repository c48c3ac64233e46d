"""The command line. It parses, calls the public names, and prints."""

import io
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from .._progress import reporting
from .outputs import check_outputs
from .parser import build_parser
from .terminal import in_option_terms, tell

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # like every table, whatever the locale
    try:
        with warnings.catch_warnings(), reporting("Reading", progress=None):
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = lambda message, *_, **__: tell(str(message))
            check_outputs(options)
            import_module(f".{options.command}", __name__).run(options)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError as error:
        tell(f"Out of memory. {error}")
    except (ValueError, TypeError, ImportError) as error:
        tell(in_option_terms(str(error), options))
    else:
        return 0
    return BAD_INPUT
