"""The child's side, on every system: from a bare interpreter to the call of the entry function."""

import ast
import contextlib
import errno
import faulthandler
import importlib
import io
import os
import signal
import site
import sys
from collections.abc import Callable
from typing import Any, BinaryIO, NoReturn

from grader.sandbox.environment import STARTUP_VARIABLES
from grader.sandbox.scratch import LARGEST_FILE
from grader.sandbox.stopped import EXIT_CLOSED, EXIT_MEMORY

EntryPoint = Callable[[BinaryIO, BinaryIO], None]

# Clear of the numbers that open() hands out, so that a stray os.write(3, ...) is not taken for an answer.
REQUESTS, ANSWERS, DUMP = 20, 21, 22

_COMMON = "__future__ collections copy dataclasses enum functools itertools math random typing"
_OPEN_FILES = 128
# The grader enforces the real time limits. This only ends a child whose grader has been suspended.
_CPU_BACKSTOP = 3600

if sys.platform != "win32" and sys.platform != "wasi":
    import resource


def load(entry: str) -> EntryPoint:
    """Import ``module:function``, and the modules that students are likely to ask for."""
    for name in _COMMON.split():
        importlib.import_module(name)
    ast.unparse(ast.Pass())  # from Python 3.14, its first call imports a module
    module, _, function = entry.partition(":")
    serve: EntryPoint = getattr(importlib.import_module(module), function)
    return serve


def warm_up(entry: str) -> None:
    """In a fork server's scratch folder, let the entry's module do once what each child would otherwise."""
    getattr(sys.modules[entry.partition(":")[0]], "warm_up", lambda: None)()


def prepare_interpreter(scratch: str) -> None:
    """Make this look like an ordinary Python to student code, with the grader off the import path."""
    home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))  # noqa: PTH120
    sys.path.remove(home)  # if that is site-packages, it is listed a second time
    for name in STARTUP_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), scratch))
    sys.dont_write_bytecode = True
    site.setquit()
    site.sethelper()
    site.setcopyright()
    # Every answer gives up the interpreter's lock, and a thread left spinning would keep it for 5 ms.
    sys.setswitchinterval(0.0002)
    _arm_dumps()


def lower_limit(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))


def run_process(serve: EntryPoint, own_bytes: int = 0, notify: bool = False) -> NoReturn:
    """``run``, in a process of its own. ``own_bytes`` is the interpreter's address space."""
    requests = _NotifyingReader(REQUESTS) if notify else io.FileIO(REQUESTS)
    run(serve, requests, _CompleteWriter(ANSWERS, "w"), lambda memory: _set_limits(own_bytes + memory))


def run(
    serve: EntryPoint, raw_requests: io.RawIOBase, answers: Any, limit: Callable[[int], object]
) -> NoReturn:
    """Learn the memory cap and give it to ``limit``, say "ready", and serve."""
    leave = os._exit  # student code may replace it
    status = 1
    try:
        requests = io.BufferedReader(raw_requests, 1 << 16)
        limit(int(requests.readline()) << 20)
        answers.write(b"ready\n")
        try:
            serve(requests, answers)
            status = 0
        except MemoryError:
            status = EXIT_MEMORY
        except OSError as error:
            if error.errno not in (errno.EBADF, errno.EPIPE):
                raise
            status = EXIT_CLOSED
        except SystemExit as request:
            status = request.code & 0xFF if isinstance(request.code, int) else int(request.code is not None)
    except BaseException as error:
        os.write(2, f"\n{type(error).__name__}: {error}\n".encode(errors="backslashreplace"))
    finally:
        leave(status)


class _NotifyingReader(io.FileIO):
    """Wakes the grader, by writing to DUMP, before it waits for a request.

    The grader can then sleep while a series of answers is written, and read them all at once.
    """

    def readinto(self, buffer: Any, write: Callable[[int, bytes], int] = os.write) -> int | None:
        write(DUMP, b"\n")
        return super().readinto(buffer)


class _CompleteWriter(io.FileIO):
    """Unbuffered, but a signal cannot cut a long write short."""

    def write(self, data: Any, write: Callable[[int, bytes], int] = os.write) -> int:
        done = write(ANSWERS, data)
        while done < len(data):
            done += write(ANSWERS, data[done:])
        return done


def open_streams() -> None:
    """Python's own are set up for what these descriptors were at start-up, perhaps a socket or a file."""
    sys.stdin = sys.__stdin__ = _text(0, "r")  # type: ignore[misc]
    sys.stdout = sys.__stdout__ = _text(1, "w")  # type: ignore[misc]
    sys.stderr = sys.__stderr__ = _text(2, "w")  # type: ignore[misc]


def _text(descriptor: int, mode: str) -> io.TextIOWrapper:
    raw = io.FileIO(descriptor, mode, closefd=False)
    buffered = io.BufferedReader(raw) if mode == "r" else io.BufferedWriter(raw)
    return io.TextIOWrapper(buffered, "utf-8", "backslashreplace", newline="\n")


def limit_files(largest: int) -> None:
    if sys.platform != "win32":
        lower_limit(resource.RLIMIT_CORE, 0)
        lower_limit(resource.RLIMIT_FSIZE, largest)
        lower_limit(resource.RLIMIT_NOFILE, _OPEN_FILES)


def _set_limits(memory: int) -> None:
    if sys.platform == "win32":
        return  # the grader has put this process in a job
    limit_files(LARGEST_FILE)
    lower_limit(resource.RLIMIT_CPU, _CPU_BACKSTOP)
    if sys.platform == "linux":  # macOS refuses or ignores it; there the grader watches resident memory
        lower_limit(resource.RLIMIT_AS, memory)


def _arm_dumps() -> None:
    """Dump the stack and die on a fault, a file too large, or the grader's request."""
    faulthandler.enable(2 if sys.platform == "wasi" else DUMP, all_threads=False)
    if hasattr(signal, "pthread_sigmask"):
        for number in (signal.SIGUSR2, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
            faulthandler.register(number, DUMP, all_threads=False, chain=True)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())


def own_bytes() -> int:
    """The address space that this interpreter holds already. The memory cap comes on top of it."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError), io.FileIO("/proc/self/statm") as file:
            return int(file.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    return 32 << 20
