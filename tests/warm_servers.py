"""Fork servers that pass from one sandbox to the next. To start one takes longer than most tests do.

A server keeps nothing of its children, and each of those is as fresh and as confined as ever.
"""

import atexit
from collections import defaultdict

from grader.sandbox.linux.client import ForkServer

# By their entry and whether they confine: the servers that nobody is using, each with its protections.
_idle = defaultdict(list)


class LentServer:
    """Takes the place of a ``ForkServer``."""

    def __init__(self, entry, confine):
        self._kind = entry, confine
        self._server = self._protections = None

    def prepare(self, private):
        if _idle[self._kind]:
            self._server, self._protections = _idle[self._kind].pop()
        else:
            self._server = ForkServer(*self._kind)
            self._protections = self._server.prepare(private)
        return self._protections

    def child(self, memory_mb):
        return self._server.child(memory_mb)

    def close(self):
        server, self._server = self._server, None
        if server and server._process.poll() is None and self._suits_any_sandbox():
            _idle[self._kind].append((server, self._protections))
        elif server:
            server.close()

    def _suits_any_sandbox(self):
        """With Landlock a child reads only Python's own folders, so it needs no list of private paths."""
        _, confine = self._kind
        return self._protections and (not confine or "filesystem" in self._protections[0])


@atexit.register
def _close_all():
    for servers in _idle.values():
        for server, _ in servers:
            server.close()
