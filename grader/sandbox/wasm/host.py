"""The host process. It runs one child after another, and has never held a solution.

Its main thread hears the grader, a second runs the instances, and a third keeps time. When the grader's
pipe closes, for whatever reason, it ends the child and removes all that it made.
"""

import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from grader.sandbox import child_setup, scratch
from grader.sandbox.launch import package_folders
from grader.sandbox.wasm import PACKAGES, SCRATCH, packages
from grader.sandbox.wasm.child import Child, Outbox
from grader.sandbox.wasm.engine import STACK_BYTES
from grader.sandbox.wasm.frames import Kind, read_frames
from grader.sandbox.wasm.instance import Machine
from grader.sandbox.wasm.patience import patiently


def main(code: str, root: str, entry: str, temporary: str) -> NoReturn:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    folder = host = None
    status = 1
    try:
        folder = Path(scratch.create(temporary, "/tmp", "/var/tmp"))
        host = _Host(Path(code), Path(root), entry, folder)
        host.hear()
        status = 0
    except Exception as error:
        _report(error)
    finally:
        if host:
            host.stop()
        with suppress(OSError):
            scratch.remove(str(folder or ""))
        os._exit(status)


class _Host:
    def __init__(self, code: Path, root: Path, entry: str, folder: Path) -> None:
        self._entry, self._source = entry, _source_of(entry)
        self._scratch, self._packages = folder / "scratch", folder / "packages"
        self._scratch.mkdir()
        self._packages.mkdir()
        folders = {"/": (root, False), PACKAGES: (self._packages, False), SCRATCH: (self._scratch, True)}
        self._machine = Machine(code, folders)
        self._outbox = Outbox()
        self._private: list[Path] = []
        self._lent: dict[str, bool] = {}
        self._child: Child | None = None
        self._waiting: queue.SimpleQueue[tuple[Child, int] | None] = queue.SimpleQueue()
        # A child would get only a vague error at this limit, so the measuring of its folder comes first.
        child_setup.limit_files(2 * scratch.MOST_BYTES)
        threading.stack_size(STACK_BYTES + (8 << 20))
        self._runner = _start(self._run_children)
        self._outbox.send(Kind.READY, os.fsencode(self._scratch))

    def hear(self) -> None:
        for kind, contents in read_frames(sys.stdin.buffer):
            if kind == Kind.CLOSE:
                return
            if kind == Kind.PRIVATE:
                self._private = list(map(Path, json.loads(contents)))
            elif kind == Kind.START:
                self._child = Child(self._machine, self._outbox, str(self._scratch), self._lend)
                self._waiting.put((self._child, int(contents)))
            elif self._child and kind == Kind.REQUESTS:
                self._child.request(contents)
            elif self._child:
                self._child.stop(with_stack=kind == Kind.INTERRUPT)

    def stop(self) -> None:
        """Windows cannot remove the files that a child has open."""
        if self._child:
            self._child.stop(with_stack=False)
        self._waiting.put(None)
        self._runner.join(1)

    def _run_children(self) -> None:
        while waiting := self._waiting.get():
            child, memory_mb = waiting
            timekeeper = _start(child.keep_time)
            status = child.run(self._entry, self._source, memory_mb)
            timekeeper.join()
            patiently(scratch.empty, str(self._scratch))
            self._outbox.send(Kind.STATUS, b"%d" % status)

    def _lend(self, name: str) -> bool:
        if name not in self._lent:
            files = packages.files_of(name, package_folders(), self._private)
            if not files:
                return True
            self._lent[name] = False
            with suppress(OSError):  # a file past the limit on size is as good as compiled
                if not packages.is_compiled(files):
                    packages.copy(files, self._packages)
                    self._lent[name] = True
        return self._lent[name]


def _source_of(entry: str) -> str:
    name = entry.partition(":")[0]
    spec = find_spec(name)
    if not spec or not spec.origin:
        raise ModuleNotFoundError(f"No module named {name!r}")
    return Path(spec.origin).read_text("utf-8")


def _start(work: Callable[[], None]) -> threading.Thread:
    """A thread whose failure ends the process, so that the grader takes it for ours."""

    def run() -> None:
        try:
            work()
        except Exception as error:
            _report(error)
            os._exit(1)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def _report(error: Exception) -> None:
    with suppress(OSError):
        print(f"{type(error).__name__}:", *str(error).split(), file=sys.stderr, flush=True)
