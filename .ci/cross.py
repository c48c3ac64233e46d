"""Build cutbound for another platform with Zig's clang, and test it under an emulator.

Windows x64 runs under Wine, and Linux aarch64 under QEMU, each with its real Python and wheels.
macOS arm64 is only compiled and linked. Everything is kept in build/cross for the next run.
"""

import argparse
import itertools
import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "3.13"  # Before it, Dask calibrates the clock of Windows, which never ends under Wine.
# Without this, conda finds no Python for macOS from another system.
ANY_MAC = {"CONDA_OVERRIDE_OSX": "11.0"}
# A test that hangs ends the run, with a traceback.
LIMIT = "-o", "faulthandler_timeout=600", "-o", "faulthandler_exit_on_timeout=true"
# Rust's standard library, in calamine and polars, needs this function, which Wine 8 lacks.
PROCESS_PRNG = """
unsigned char __stdcall SystemFunction036(void *buffer, unsigned long size);
__declspec(dllexport) int __stdcall ProcessPrng(void *buffer, unsigned long long size) {
    return SystemFunction036(buffer, size);
}
"""


def run(*command: str | Path, **keywords) -> None:
    subprocess.run(command, check=True, **keywords)


class Platform:
    """A Python for another platform, in a folder of its own, with cutbound installed in it."""

    conda_name: str
    uv_name: str
    zig_name: str
    headers = f"include/python{PYTHON}"
    packages = f"lib/python{PYTHON}/site-packages"
    suffix = ".so"

    def __init__(self) -> None:
        self.folder = ROOT / "build/cross" / self.conda_name
        self.prefix, self.checkout = self.folder / "python", self.folder / "checkout"
        self.site = self.prefix / self.packages
        self.compiler = [sys.executable, "-m", "ziglang", "cc", "-target", self.zig_name]

    def link_flags(self) -> list[str]:
        return []

    def requirements(self) -> list[str]:
        return ["-r", str(ROOT / "pyproject.toml"), "--extra", "test"]

    def install(self, extensions: list[Extension]) -> None:
        if not (self.prefix / self.headers).exists():
            shutil.rmtree(self.prefix, ignore_errors=True)  # what a failed run left
            create = f"micromamba create -qy -c conda-forge --platform {self.conda_name}"
            run(*create.split(), "-p", self.prefix, f"python={PYTHON}", env=os.environ | ANY_MAC)
        wheels = f"--only-binary :all: --python-platform {self.uv_name} --python-version {PYTHON}"
        run(
            "uv",
            "pip",
            "install",
            "-q",
            *wheels.split(),
            "--target",
            self.site,
            *self.requirements(),
        )
        # The tests get a checkout without the source, which would shadow the installed package.
        for folder in self.site / "cutbound", self.checkout:
            shutil.rmtree(folder, ignore_errors=True)
        for name in subprocess.check_output(["git", "ls-files"], text=True).splitlines():
            copy = (self.site if name.startswith("cutbound/") else self.checkout) / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(name, copy)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(self.compile, extensions))

    def compile(self, extension: Extension) -> None:
        flags = [*extension.extra_compile_args, "-DNDEBUG", *self.link_flags()]
        flags += [f"-D{name}={value}" for name, value in extension.define_macros]
        flags += [f"-I{self.prefix / self.headers}", f"-I{self.site}/numpy/_core/include"]
        module = self.site / (extension.name.replace(".", "/") + self.suffix)
        self.shared_library(module, *extension.sources, *flags)

    def shared_library(self, library: Path, *arguments: str | Path) -> None:
        run(*self.compiler, "-shared", "-o", library, *arguments)

    def python(self, *arguments: str | Path) -> None:
        run(self.prefix / "bin/python", *arguments, cwd=self.checkout)


class Linux(Platform):
    conda_name, uv_name = "linux-64", "x86_64-manylinux_2_34"
    zig_name = "x86_64-linux-gnu.2.28"


class Windows(Platform):
    conda_name, uv_name, zig_name = "win-64", "x86_64-pc-windows-msvc", "x86_64-windows-gnu"
    headers, packages, suffix = "include", "Lib/site-packages", ".pyd"

    def __init__(self) -> None:
        super().__init__()
        self.environment = os.environ | {
            "WINEPREFIX": str(self.folder / "wine"),
            "WINEDEBUG": "-all",
            # That test compiles a module, and Wine has no MSVC.
            "PYTEST_ADDOPTS": "--ignore=tests/test_c_interface.py",
            "WINEPATH": f"Z:{self.prefix}/Library/bin",
            # Wine's C runtime lacks functions that NumPy calls, so Microsoft's is loaded. Its
            # propsys lacks one that Python calls, which Python can do without.
            "WINEDLLOVERRIDES": "ucrtbase,vcomp140=n,b;mscoree,mshtml,propsys=",
        }

    def link_flags(self) -> list[str]:
        return [f"{self.prefix}/libs/python{PYTHON.replace('.', '')}.lib"]

    def install(self, extensions: list[Extension]) -> None:
        super().install(extensions)
        (source := self.folder / "prng.c").write_text(PROCESS_PRNG)
        self.shared_library(self.prefix / "bcryptprimitives.dll", source, "-ladvapi32")
        # Wine 8 lacks this function too, and shutil does without it.
        (self.site / "wine.pth").write_text("import _winapi; vars(_winapi).pop('CopyFile2', 0)\n")
        run("wine", "winecfg", "-v", "win10", env=self.environment)

    def python(self, *arguments: str | Path) -> None:
        # Under Wine, Python can use its standard streams only if they are pipes.
        piped = 'set -o pipefail; true | wine "$@" 2>&1 | cat'
        command = ["bash", "-c", piped, "bash", self.prefix / "python.exe", *arguments]
        run(*command, cwd=self.checkout, env=self.environment)


class Arm(Platform):
    conda_name, uv_name = "linux-aarch64", "aarch64-manylinux_2_34"
    zig_name = "aarch64-linux-gnu.2.28"

    def python(self, *arguments: str | Path) -> None:
        # With -0, sys.executable names this script, so that child processes are emulated too.
        script = self.prefix / "bin/emulated"
        emulator = "qemu-aarch64 -L /usr/aarch64-linux-gnu"
        real = self.prefix / f"bin/python{PYTHON}"
        script.write_text(f'#!/bin/sh\nexec {emulator} -0 "$0" "{real}" "$@"\n')
        script.chmod(0o755)
        compiler = shlex.join(self.compiler)  # for the test of the C interface
        environment = os.environ | {"CC": compiler, "LDSHARED": f"{compiler} -shared", "CFLAGS": ""}
        # On QEMU 7's default processor, which has SVE, NumPy's own matrix products are wrong.
        environment["QEMU_CPU"] = "neoverse-n1"
        run(script, *arguments, cwd=self.checkout, env=environment)


class MacOS(Platform):
    conda_name, uv_name, zig_name = "osx-arm64", "aarch64-apple-darwin", "aarch64-macos"

    def link_flags(self) -> list[str]:
        return ["-undefined", "dynamic_lookup"]

    def requirements(self) -> list[str]:
        return ["-r", str(ROOT / "pyproject.toml")]


PLATFORMS = {"windows": Windows, "arm": Arm, "macos": MacOS}


def relay(extensions: list[Extension]) -> None:
    """Let the platforms take turns at one campaign, until each has given its certificate."""
    platforms = [Windows(), Arm(), Linux()]
    for platform in platforms:
        platform.install(extensions)
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{platform.conda_name}.json") for platform in platforms]
        turns = itertools.cycle(zip(platforms, files, strict=True))
        while not all(file.exists() for file in files):
            platform, file = next(turns)
            platform.python(".ci/relay.py", Path(scratch, "campaign"), file)
        first, *others = (json.loads(file.read_bytes()) for file in files)
    if differences := [key for key in first if any(other[key] != first[key] for other in others)]:
        sys.exit(f"The certificates differ in {', '.join(differences)}.")
    print("All give the same certificate.", first["goal"]["statement"])


def main() -> None:
    parser = argparse.ArgumentParser(".ci/cross", description=__doc__)
    parser.add_argument("job", choices=[*PLATFORMS, "relay"])
    parser.add_argument("pytest", nargs=argparse.REMAINDER, help="arguments (default: tests)")
    options = parser.parse_args()
    extensions = runpy.run_path("setup.py")["cythonized"]()
    if options.job == "relay":
        relay(extensions)
        return
    platform = PLATFORMS[options.job]()
    platform.install(extensions)
    if not isinstance(platform, MacOS):
        platform.python("-m", "pytest", "-q", *LIMIT, *options.pytest or ["tests"])


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(str(error))
