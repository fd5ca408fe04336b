"""The child that ``grader doctor`` runs: it attempts one thing that student code should not manage."""

import json
import os
import signal
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

MANY_PROCESSES = 80


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    """Answer null if the attempt succeeded, and otherwise what stopped it."""
    name, target = json.loads(requests.readline())
    refusal = None
    try:
        _ATTEMPTS[name](target)
    except (OSError, MemoryError) as error:
        refusal = getattr(error, "strerror", None) or type(error).__name__
    except AttributeError:
        refusal = "no such system call"
    answers.write(json.dumps(refusal).encode() + b"\n")


def _compute(seconds: float) -> None:
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


def _allocate(megabytes: int) -> None:
    held = b"x" * (megabytes << 20)
    time.sleep(0.1)  # long enough to be seen, where memory is watched and not capped
    del held


def _fill(megabytes: int) -> None:
    for number in range(megabytes):
        Path(str(number)).write_bytes(bytes(1 << 20))
    time.sleep(1)  # long enough to be seen on a busy machine


def _change_mode(path: str) -> None:
    Path(path).chmod(0o644)
    Path(path).stat()  # in WebAssembly that call does nothing, and so never fails


def _connect(port: int) -> None:
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", port))


def _multiply(count: int) -> None:
    for _ in range(count):
        if os.fork() == 0:
            os._exit(0)  # it counts until it is reaped


_ATTEMPTS: dict[str, Callable[[Any], object]] = {
    "compute": _compute,
    "sleep": time.sleep,
    "allocate": _allocate,
    "print": lambda size: print("x" * size, flush=True),
    "fill": _fill,
    "read": lambda path: Path(path).read_bytes(),
    "write": lambda path: Path(path).write_bytes(b""),
    "chmod": _change_mode,
    "connect": _connect,
    "signal": lambda pid: os.kill(pid, signal.SIGTERM),
    "multiply": _multiply,
}
