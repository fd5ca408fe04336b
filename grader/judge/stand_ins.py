"""Stand-ins as the judge sees them: which functions are replaced, and answering their calls.

The arguments come from student code, so they could make the reference hang or crash. That is why it runs in
a confined child of its own, and not in the judge.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.judge.loading import Loader, Unloadable
from grader.judge.replies import Garbled, read
from grader.model.messages import Borrow, StandInCall, StandInSpec, Tag
from grader.model.plan import Body, Plan
from grader.model.submission import Source, Submission
from grader.runner import bytecode
from grader.sandbox.process import Process, Stopped
from grader.sandbox.sandbox import Sandbox

NO_ANSWER = b"{}"
_MOST_REMEMBERED = 16 << 20  # bytes


@dataclass(frozen=True)
class StandIns:
    """Those under which a function is asked. Functions whose stand-ins are equal share a child."""

    specs: tuple[StandInSpec, ...]
    replaces: Mapping[str, frozenset[str]]
    """For each name that a stand-in may call, the graded functions that it stands for."""
    settings: Mapping[str, str]
    """For each of those names, the domain's settings for the reference, as JSON."""
    only_for: str
    """The judged function, if a faulty one is the same code under another name: both would be replaced."""
    lender: "Lender" = field(compare=False)

    def answer(self, call: StandInCall, body: Body) -> bytes:
        if call["arguments"] is None:
            return NO_ANSWER  # the child only says that the stand-in is in use
        return self.lender.answer(call, body, self.settings[call["name"]])


def as_submission(plan: Plan, changed: Mapping[str, str]) -> Submission:
    """The reference, with these files in place of its own."""
    sources = tuple(Source(file, text, file) for file, text in {**plan.reference, **changed}.items())
    return Submission(
        sources, {wanted.name: wanted.file.removesuffix(".py") for wanted in plan.outline.wanted}
    )


class Lender:
    """Lends the reference to the stand-ins. It remembers answers, since a class asks much the same."""

    def __init__(self, sandbox: Sandbox, plan: Plan) -> None:
        self._sandbox, self._plan = sandbox, plan
        self._replies: dict[tuple[str, str, str], bytes] = {}
        self._size = 0
        self._process: Process | None = None
        self._has_failed = False

    def answer(self, call: StandInCall, body: Body, settings: str) -> bytes:
        """A ``StandInReply``, as JSON."""
        if not self._plan.reference or self._has_failed:
            return NO_ANSWER
        check = body.code if call["needs_check"] else ""
        key = (check, repr(call), settings)
        if key in self._replies:
            return self._replies[key]
        code = bytecode.pack(check, "checks.py") if check else ""
        try:
            reply = self._ask({"call": call, "code": code, "settings": json.loads(settings)})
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
