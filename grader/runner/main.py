"""The child that answers checks, in the conversation that ``grader.model.messages`` describes."""

import gc
import os
from collections.abc import Callable, Mapping
from functools import partial
from types import FrameType
from typing import Any, BinaryIO, NoReturn

from grader.model.domain import InChild
from grader.model.messages import (
    Ask,
    Cases,
    CrashKind,
    Load,
    Notes,
    Summary,
    Tag,
)
from grader.runner import bytecode, counted_clock, repeatable
from grader.runner.bodies import BodyRunner
from grader.runner.conversation import Conversation
from grader.runner.crashes import describe_stop
from grader.runner.definitions import code_of, describe_failure
from grader.runner.endless import watching_for_endless_loops
from grader.runner.equality import EQUALS_EVERYTHING
from grader.runner.importer import Importer
from grader.runner.signals import Blocked, Fault, Skipped, advice_on
from grader.runner.timed_cases import Timing
from grader.runner.tracing import Trace, exit_if_endless

Answer = tuple[Tag, Any, Notes]
TryEdits = Callable[..., Any]
"""Takes an ``EditTrial``, the cases and a function that answers one. Gives each answer under each edit."""


def serve(
    requests: BinaryIO,
    answers: BinaryIO,
    domain: type[InChild] = InChild,
    edit_trier: Callable[[Importer], TryEdits] | None = None,
) -> None:
    _Checks(requests, answers, domain, edit_trier).serve()


class _Checks(Conversation):
    def __init__(
        self,
        requests: BinaryIO,
        answers: BinaryIO,
        domain: type[InChild],
        edit_trier: Callable[[Importer], TryEdits] | None,
    ) -> None:
        super().__init__(requests, answers, domain)
        self._edit_trier = edit_trier
        self._try_edits: TryEdits | None = None

    def converse(self, request: Load) -> None:
        # Whatever the top-level lines built stays out of every later collection.
        gc.freeze()
        self._texts = {source["path"]: source["text"] for source in request["sources"]}
        while asked := self.hear():
            self._answer_all(asked["ask"], asked["cases"])

    def _answer_all(self, ask: Ask, cases: Cases) -> None:
        work = self.work
        self.restore()
        repeatable.restart()
        counted_clock.restart()
        work.domain.learn(ask["names"])
        self.stand_ins.begin(work, ask["function"])
        timing = Timing(ask["move_seconds"], self.importer.files) if ask["move_seconds"] else None
        code = bytecode.unpack(ask["code"])
        body = BodyRunner(work, code, ask["body"], ask["observer"], ask["counted"], timing)
        if ask["loop"]:
            exit_if_endless(*ask["loop"])
        if ask["trial"] and self._edit_trier:
            self._try_edits = self._try_edits or self._edit_trier(self.importer)
            with body.in_trials(cases):
                for answer in self._try_edits(ask["trial"], cases, partial(self._answer, body)):
                    self.tell(*answer)
        elif body.timing:
            # The clock ends an endless loop, and unlike the watcher it leaves the later cases to be asked.
            self._answer_cases(body, ask, cases)
        else:
            with watching_for_endless_loops(self._texts, self._give_up):
                self._answer_cases(body, ask, cases)
        gc.freeze()
        self.tell(Tag.DONE, Summary(names=work.domain.names))

    def _answer_cases(self, body: BodyRunner, ask: Ask, cases: Cases) -> None:
        for arguments, settings in cases:
            if ask["trace"]:
                with Trace(code_of(self.work, ask["function"])) as trace:
                    tag, content, notes = self._answer(body, arguments, settings)
                notes["returned"] = trace.returned
            else:
                tag, content, notes = self._answer(body, arguments, settings)
            if self.importer.refusals.take():
                notes["refused"] = True
            if notes:
                self.tell(tag, content, notes)
            else:
                self.tell(tag, content)

    def _give_up(self, loop: FrameType) -> NoReturn:
        """An exception would not do, since the loop might catch it."""
        self.tell(Tag.CRASH, describe_stop(CrashKind.ENDLESS, loop, self.importer.files))
        os._exit(0)

    def _answer(self, body: BodyRunner, arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> Answer:
        notes: Notes = {}
        self.importer.equality.take()
        try:
            tag, content = Tag.VALUE, body.observe(arguments, settings)
        except Skipped:
            tag, content = Tag.SKIPPED, None
        except Blocked:
            tag, content = Tag.BLOCKED, None
        except Fault as fault:
            tag, content = Tag.FAULT, str(fault)[:500]
            if fault.label:
                notes["label"] = fault.label
        except BaseException as error:
            tag, content = Tag.CRASH, describe_failure(error, self.importer)
            if advice := advice_on(error) or self.work.domain.advice(error):
                notes["advice"] = advice
        if self.importer.equality.take() and tag in (Tag.VALUE, Tag.SKIPPED):
            tag, content = Tag.FAULT, EQUALS_EVERYTHING
        if body.calls:
            notes["calls"] = body.calls
        return tag, content, notes
