"""The WebAssembly sandbox: each child is a fresh instance of CPython under wasmtime.

    grader (client.py) ──frames──▶ host process (host.py) ──child.wit──▶ instance (guest/)

An instance has no system calls. It can reach only the folders and the functions that its host gives it.
"""

import sys
from importlib.util import find_spec

#: The version of CPython that the pinned componentize-py brings.
PYTHON = (3, 14)

#: Python code takes about this many times as long in an instance. Its clocks, and so its limits, run that
#: much slower while it computes.
SLOWNESS = 3

#: Where an instance sees its folders.
SCRATCH, PACKAGES = "/scratch", "/packages"

INSTALL = 'pip install "wasmtime==51.*" "componentize-py==0.25.*"'


def is_installed() -> bool:
    return all(map(find_spec, ("wasmtime", "componentize_py")))


def python_version(is_wasm: bool) -> tuple[int, int]:
    """That of a sandbox's children."""
    return PYTHON if is_wasm else sys.version_info[:2]
