"""A warm sandbox for each core, to try many submissions side by side."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from grader.sandbox.sandbox import Sandbox

# The judges share one interpreter, so more sandboxes than this would only wait for it.
MOST_SANDBOXES = 4

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Progress = Callable[[str, int, int], None]
"""Called with what is being tried, how many are done, and how many there are."""


class SandboxPool:
    def __init__(self, sandboxes: Sequence[Sandbox], progress: Progress | None) -> None:
        self._size, self._progress = len(sandboxes), progress or (lambda what, done, total: None)
        self._idle: SimpleQueue[Sandbox] = SimpleQueue()
        for sandbox in sandboxes:
            self._idle.put(sandbox)

    def each(
        self, what: str, trial: Callable[[Sandbox, Item], Answer], items: Sequence[Item]
    ) -> list[Answer]:
        """The answers, in the order of the items."""

        def run(item: Item) -> Answer:
            sandbox = self._idle.get()
            try:
                return trial(sandbox, item)
            finally:
                self._idle.put(sandbox)

        if not items:
            return []
        self._progress(what, 0, len(items))
        threads = ThreadPoolExecutor(self._size)
        try:
            futures = [threads.submit(run, item) for item in items]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                self._progress(what, done, len(items))
            return [future.result() for future in futures]
        finally:
            threads.shutdown(cancel_futures=True)


@contextmanager
def open_pool(private: Sequence[Path], progress: Progress | None) -> Iterator[SandboxPool]:
    """Confined as in grading, so that a reference which needs more than a student may do is found out."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with ExitStack() as stack:
        sandboxes = [
            stack.enter_context(Sandbox(private=private, always_native=True))
            for _ in range(min(cores, MOST_SANDBOXES))
        ]
        yield SandboxPool(sandboxes, progress)
