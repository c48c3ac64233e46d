"""Compile the Cython modules. CUTBOUND_CHECKED=1 adds bounds checks and the sanitizers."""

import os
import sys
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("CUTBOUND_CHECKED") == "1"
SHARED_UTILITIES = "cutbound._cyutility"
# Contracting a * b + c into one instruction would make bounds differ between processors.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
MACROS = [("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")]
if CHECKED:
    MACROS += [("CUTBOUND_CHECKED", "1")]
    # Python's own flags make signed overflow legal, which would hide it.
    FLAGS += ["-O1", "-fno-wrapv", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def extension(name: str, sources: list[str]) -> Extension:
    return Extension(
        name,
        sources,
        include_dirs=[numpy.get_include()],
        define_macros=MACROS,
        extra_compile_args=FLAGS,
        extra_link_args=FLAGS,
    )


def cythonized() -> list[Extension]:
    """Every extension, with its C source. `.ci/cross.py` compiles these for other platforms."""
    extensions = [extension(SHARED_UTILITIES, ["cutbound/_cyutility.c"])] + [
        extension(".".join(path.with_suffix("").parts), [path.as_posix()])
        for path in sorted(Path("cutbound").rglob("*.pyx"))
    ]
    return cythonize(
        extensions,
        build_dir="build/cython",
        shared_utility_qualified_name=SHARED_UTILITIES,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    )


if __name__ == "__main__":
    setup(ext_modules=cythonized(), options={"build_ext": {"parallel": os.cpu_count()}})
