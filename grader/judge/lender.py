"""Answering the calls of stand-ins, from the reference in a confined child of its own.

The arguments come from student code, so they could make the reference hang or crash. That is why it does
not run in the judge.
"""

import json
from collections.abc import Mapping

from grader.judge.loading import Loader, Unloadable
from grader.judge.replies import Garbled, read
from grader.model.messages import Borrow, StandInCall, Tag
from grader.model.plan import Plan, Route
from grader.model.submission import Source, Submission
from grader.runner import bytecode
from grader.sandbox.process import Process, Stopped
from grader.sandbox.sandbox import Sandbox

NO_ANSWER = b"{}"
_MOST_REMEMBERED = 16 << 20  # bytes


def as_submission(plan: Plan, changed: Mapping[str, str]) -> Submission:
    """The reference, with these files in place of its own."""
    sources = tuple(Source(file, text, file) for file, text in {**plan.reference, **changed}.items())
    return Submission(
        sources, {wanted.name: wanted.file.removesuffix(".py") for wanted in plan.outline.wanted}
    )


class Lender:
    """Remembers its answers from one submission to the next, since a class asks much the same things."""

    def __init__(self, sandbox: Sandbox, plan: Plan) -> None:
        self._sandbox, self._plan = sandbox, plan
        self._replies: dict[tuple[str, str, str], bytes] = {}
        self._size = 0
        self._process: Process | None = None
        self._has_failed = False

    def answer(self, call: StandInCall, route: Route, moves: str) -> bytes:
        """A ``StandInReply``, as JSON. So is ``moves``, which ``Borrow`` explains."""
        if not self._plan.reference or self._has_failed:
            return NO_ANSWER
        asked = repr(call)
        # The check matters only to a call that holds one of its own classes or functions.
        key = (route.code if "'checks'" in asked else "", asked, moves)
        if key in self._replies:
            return self._replies[key]
        code = bytecode.pack(route.code, "checks.py")
        try:
            reply = self._ask({"call": call, "code": code, "moves": json.loads(moves)})
        except (Stopped, Garbled, Unloadable, RecursionError):
            # Trying again could cost a whole time limit for every case.
            self._has_failed = True
            return NO_ANSWER
        self._size += len(key[1]) + len(reply)
        if self._size > _MOST_REMEMBERED:
            self._replies, self._size = {}, 0
        self._replies[key] = reply
        return reply

    def close(self) -> None:
        """Call this after each submission, so that none can affect the answers that the next one gets."""
        if self._process:
            self._process.close()
        self._process, self._has_failed = None, False

    def _ask(self, request: Borrow) -> bytes:
        limits = self._plan.limits
        if self._process is None:
            deadline = self._sandbox.clock.now() + limits.total_seconds
            reference = as_submission(self._plan, {})
            self._process = Loader(self._sandbox.companion(), self._plan, reference, deadline).load()
        self._process.allow(limits.cpu_seconds, limits.wall_seconds, int(limits.output_mb * 2**20))
        self._process.send(json.dumps(request).encode())
        tag, rest = read(self._process.receive())
        return json.dumps(rest[0]).encode() if tag is Tag.VALUE else NO_ANSWER
