"""The portable sandbox's two programs: the child, and a keeper that cleans up if the grader dies."""

import contextlib
import os
import signal
import sys
import time

from grader.sandbox import scratch

SCRATCH, DUMP, DUMP_REQUEST = "scratch", "dump", "dump-request"


def main(role: str, *arguments: str) -> None:
    if role == "keeper":
        _keeper(*arguments)
    else:
        _child(*arguments)


def kill(pid: int) -> None:
    """Kill the child and, where there are process groups, whatever it started."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _child(entry: str, folder: str, dump_by: str) -> None:
    from grader.sandbox import child_setup

    # Only the three standard streams can be handed to a new process on every system.
    os.dup2(0, child_setup.REQUESTS, inheritable=False)
    os.dup2(1, child_setup.ANSWERS, inheritable=False)
    os.dup2(2, 1)
    for path, flags, number in (
        (os.devnull, os.O_RDONLY, 0),
        (f"{folder}/{DUMP}", os.O_WRONLY, child_setup.DUMP),
    ):
        opened = os.open(path, flags)
        os.dup2(opened, number)
        os.close(opened)
    serve = child_setup.load(entry)
    if dump_by == "thread":
        _dump_on_request(f"{folder}/{DUMP_REQUEST}", child_setup.DUMP)
    os.chdir(own := os.path.join(folder, SCRATCH))  # noqa: PTH118
    child_setup.prepare_interpreter(own)
    child_setup.open_streams()
    child_setup.run_process(serve, child_setup.own_bytes())


def _dump_on_request(request: str, descriptor: int) -> None:
    """Dump the stack once the file ``request`` exists, since Windows has no signal for that.

    Nothing is dumped while the child is in a C call that holds the interpreter's lock.
    """
    import _thread
    import faulthandler

    def watch() -> None:
        while not os.access(request, os.F_OK):
            time.sleep(0.05)
        faulthandler.dump_traceback(descriptor, all_threads=True)
        os._exit(1)

    _thread.start_new_thread(watch, ())


def _keeper(temporary: str) -> None:
    """Make the folder. Once the grader has gone, however it went, kill its child and remove the folder."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    pid = 0
    folder = scratch.create(temporary, "/tmp", "/var/tmp")
    try:
        os.write(1, os.fsencode(folder) + b"\n")
        while line := sys.stdin.readline().strip():
            pid = int(line)
    finally:
        if pid:
            kill(pid)
        for _ in range(100):
            with contextlib.suppress(OSError):
                scratch.remove(folder)
                break
            time.sleep(0.05)  # a dying child may still be writing, or on Windows holding, its files
