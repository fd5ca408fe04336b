"""Rewriting the folder's pages and tables shortly after a decision, without making the marker wait."""

import sys
import threading
from pathlib import Path

from grader.batch.publishing import publish_decisions
from grader.errors import GraderError, UsageError
from grader.model.text import one_line
from grader.results.database import Busy
from grader.results.opening import desk_turn, open_records

PAUSE_SECONDS = 1.0
"""How long the marker must have decided nothing."""


class Publisher:
    """A decision is safe once it is in the log. If this never gets to it, the next export or batch does."""

    def __init__(self, out: Path) -> None:
        self._out, self._complaint = out, ""
        self._wanted, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        self.request()

    def request(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        self._closing.set()
        self.request()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.is_set():
            self._wanted.wait()
            while self._wanted.is_set() and not self._closing.is_set():
                self._wanted.clear()
                self._closing.wait(PAUSE_SECONDS)
            if not self._closing.is_set():
                self._publish()
        self._publish()

    def _publish(self) -> None:
        try:
            with desk_turn(self._out):
                for notice in publish_decisions(open_records(self._out)):
                    print(f"grader: {one_line(notice, 1000)}", file=sys.stderr)
            self._complaint = ""
        except Busy:  # A batch, an export or another desk is writing.
            self.request()
        except (UsageError, GraderError, OSError) as error:
            if str(error) != self._complaint:
                self._complaint = str(error)
                print(
                    f"grader: decisions are saved, but not the pages: {one_line(str(error), 1000)}",
                    file=sys.stderr,
                )
            if isinstance(error, UsageError):  # A file is open in another program, which may soon let go.
                self.request()
