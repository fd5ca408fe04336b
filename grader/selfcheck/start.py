"""The first thing that ``check.pyz`` runs: it moves over to a compiled copy of itself.

Python keeps no bytecode for a zip, and compiles each module in one twice. Where there is no fork, every
child would pay for that again. The copy is one file in ``__pycache__``, and all works without it.
"""

import contextlib
import io
import marshal
import os
import sys
import zlib
from importlib.util import MAGIC_NUMBER
from pathlib import Path

_SEAL_BYTES = 8
# Flags for "never compare with the source", and the place of the source's hash.
_HEADER = MAGIC_NUMBER + b"\1\0\0\0" + bytes(8)


def start(archive: str) -> int:
    with contextlib.suppress(OSError):
        sys.path[0] = str(_compiled_copy(Path(archive)))
        for name in [name for name in sys.modules if name.partition(".")[0] == "grader"]:
            del sys.modules[name]
    from grader.selfcheck.command import main

    return main(Path(archive), sys.argv[1:])


def _compiled_copy(archive: Path) -> Path:
    copy = archive.parent / "__pycache__" / f"{archive.stem}.{sys.implementation.cache_tag}.zip"
    source = archive.read_bytes()
    with contextlib.suppress(OSError):
        kept = copy.read_bytes()
        if kept == _sealed(kept, source):
            return copy
    copy.parent.mkdir(exist_ok=True)
    unfinished = copy.with_suffix(f".{os.getpid()}")
    try:
        with unfinished.open("wb") as file:
            file.write(_sealed(_compile(source), source))
        return unfinished.replace(copy)
    finally:
        unfinished.unlink(missing_ok=True)


def _sealed(copy: bytes, source: bytes) -> bytes:
    """The zip's comment, which ends it, is a checksum. It shows a copy that is stale or damaged."""
    body = copy[:-_SEAL_BYTES]
    return body + b"%08x" % zlib.crc32(MAGIC_NUMBER + source + body)


def _compile(source: bytes) -> bytes:
    from zipfile import ZipFile

    buffer = io.BytesIO()
    with ZipFile(io.BytesIO(source)) as old, ZipFile(buffer, "w") as new:
        new.comment = bytes(_SEAL_BYTES)
        for name in old.namelist():
            if name.startswith("grader/"):
                code = compile(old.read(name), name, "exec", dont_inherit=True, optimize=0)
                new.writestr(name + "c", _HEADER + marshal.dumps(code))
    return buffer.getvalue()
