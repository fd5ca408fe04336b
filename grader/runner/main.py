"""The child's side of the conversation that ``grader.model.messages`` describes."""

import gc
import json
import os
import sys
from _thread import allocate_lock
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from types import FrameType
from typing import Any, BinaryIO, NoReturn

from grader.model.messages import (
    Ask,
    EditTrial,
    Load,
    Notes,
    StandInCall,
    StandInReply,
    StandInSpec,
    Summary,
    Tag,
)
from grader.repair.child.trials import Trials
from grader.runner import bytecode, repeatable
from grader.runner.bodies import Body, run_module
from grader.runner.crashes import describe_crash, describe_endless
from grader.runner.definitions import code_of, describe_definition
from grader.runner.endless import watching_for_endless_loops
from grader.runner.lending import lend
from grader.runner.loading import load
from grader.runner.signals import Blocked, Fault, Skipped
from grader.runner.stand_ins import StandIns
from grader.runner.tracing import Steps, Trace, exit_if_endless, never_sleep

MOST_BYTES = 900_000

# Bound now, so that a student who patches the json module changes nothing here.
_JSON_MODULES = [name for name in sys.modules if name.partition(".")[0] == "json"]
_decode = json.JSONDecoder().decode
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=lambda thing: None).encode


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    try:
        _Conversation(requests, answers).run()
    except (OSError, MemoryError):
        raise
    except Exception:
        answers.write(_encode([Tag.INTERNAL]).encode() + b"\n")
        answers.flush()
        raise


class _Conversation:
    def __init__(self, requests: BinaryIO, answers: BinaryIO) -> None:
        self._requests, self._answers = requests, answers
        self._one_call_at_a_time = allocate_lock()
        self._streams = sys.stdout, sys.stderr
        for name in _JSON_MODULES:
            sys.modules.pop(name, None)

    def run(self) -> None:
        self._load(self._hear())
        names_in = cache(lambda code: run_module(bytecode.unpack(code), self._work))
        while request := self._hear():
            if "cases" in request:
                self._answer_all(request)
            else:
                self._work.is_reference = True
                self._tell(Tag.VALUE, lend(self._work, request, names_in(request["code"])))

    def _load(self, request: Load) -> None:
        repeatable.install()
        repeatable.restart()
        self._work, self._importer = work, importer = load(request, self._tell)
        self._texts = {source["path"]: source["text"] for source in request["sources"]}
        self._stand_ins = StandIns(work, self._borrow, self._announce)
        definitions = {name: describe_definition(work, name, importer) for name in request["functions"]}
        for name, definition in definitions.items():
            definition["setbacks"] = importer.setbacks.behind(work.spelling(name.partition(".")[0]))
        self._tell(Tag.LOADED, definitions)
        # Whatever the top-level lines built stays out of every later collection.
        gc.freeze()

    def _answer_all(self, ask: Ask) -> None:
        work = self._work
        _restore(self._streams)
        repeatable.restart()
        work.learn(ask["names"])
        if ask["stand_ins"]:
            self._stand_in(ask["stand_ins"], ask["function"])
        body = Body(work, bytecode.unpack(ask["code"]), ask["body"], ask["observer"], ask["counted"])
        self._stand_ins.check = body.names
        if ask["loop"]:
            exit_if_endless(*ask["loop"])
        if ask["trial"]:
            self._try_edits(body, ask["cases"], ask["trial"])
        else:
            with watching_for_endless_loops(self._texts, self._give_up):
                self._answer_cases(body, ask)
        gc.freeze()
        self._tell(Tag.DONE, Summary(names=work.names, misfits=sorted(self._stand_ins.misfits)))

    def _stand_in(self, specs: Sequence[StandInSpec], function: str) -> None:
        work = self._work
        work.uses_stand_ins = False
        self._stand_ins.begin(specs, function)
        for spec in specs:
            judged, faulty = (work.spelling(name.partition(".")[0]) for name in (function, spec["name"]))
            if faulty != judged and faulty in self._importer.setbacks.called_in_advance(judged):
                # What was worked out while loading cannot be put right any more.
                self._announce(spec["name"])
                self._stand_ins.misfits.add(spec["name"])

    def _answer_cases(self, body: Body, ask: Ask) -> None:
        for arguments, settings in ask["cases"]:
            notes: Notes = {}
            if ask["trace"]:
                with Trace(code_of(self._work, ask["function"])) as trace:
                    answer = self._answer(body, arguments, settings)
                notes["returned"] = trace.returned
            else:
                answer = self._answer(body, arguments, settings)
            if ask["counted"]:
                notes["calls"] = body.calls
            if self._importer.refusals.take():
                notes["refused"] = True
            self._tell(*answer, *([notes] if notes else ()))

    def _give_up(self, loop: FrameType) -> NoReturn:
        """An exception would not do, since the loop might catch it."""
        self._tell(Tag.CRASH, describe_endless(loop, self._importer.files))
        os._exit(0)

    @cached_property
    def _trials(self) -> Trials:
        never_sleep()
        return Trials(self._importer)

    def _try_edits(self, body: Body, cases: Sequence[Any], trial: EditTrial) -> None:
        for path, lines in trial["edits"]:
            with self._trials.edited(path, dict(lines)) as is_worth_running:
                for arguments, settings in cases:
                    answer: tuple[Tag, Any] = Tag.FAULT, "was not run."
                    with Steps(self._importer.files, trial["steps"], not lines) as steps:
                        if is_worth_running:
                            answer = self._answer(body, arguments, settings)
                    is_worth_running &= not lines or steps.count <= trial["steps"]
                    self._tell(*answer, Notes(calls=body.calls, steps=steps.count, ran=sorted(steps.ran)))

    def _answer(
        self, body: Body, arguments: Mapping[str, Any], settings: Mapping[str, Any]
    ) -> tuple[Tag, Any]:
        try:
            return Tag.VALUE, body.observe(arguments, settings)
        except Skipped:
            return Tag.SKIPPED, None
        except Blocked as blocked:
            return Tag.BLOCKED, str(blocked)[:200]
        except Fault as fault:
            return Tag.FAULT, str(fault)[:500]
        except BaseException as error:
            return Tag.CRASH, describe_crash(error, self._importer.files)

    def _borrow(self, call: StandInCall) -> StandInReply:
        if len(_encode(call)) > MOST_BYTES - 100:
            self._announce(call["name"])
            return {}
        self._work.uses_stand_ins = True
        with self._one_call_at_a_time:  # the student's code may have threads
            self._tell(Tag.CALL, call)
            reply: StandInReply = self._hear()
        return reply

    def _announce(self, name: str) -> None:
        """A call with no arguments at all only tells the judge that the stand-in is in use."""
        self._borrow({"name": name, "arguments": None, "keywords": None})

    def _hear(self) -> Any:
        line = self._requests.readline()
        return _decode(line.decode()) if line else None

    def _tell(self, *message: Any) -> None:
        line = _encode(message)
        if len(line) > MOST_BYTES:
            line = _encode([Tag.FAULT, "gives an answer that is far too large."])
        try:  # noqa: SIM105 (this is the hottest path, and suppress costs three calls)
            self._streams[0].flush()
        except (OSError, ValueError):
            pass
        self._answers.write(line.encode() + b"\n")
        self._answers.flush()


def _restore(streams: tuple[Any, Any]) -> None:
    """Undo what earlier code did to the interpreter, where it could fail a later check."""
    sys.stdout, sys.stderr = map(_usable, streams)
    # No case needs more, and with a limit of millions an endless recursion would end as lack of memory.
    sys.setrecursionlimit(min(max(1000, sys.getrecursionlimit()), 3000))


def _usable(stream: Any) -> Any:
    """The stream, or one that discards if the student's code has closed it or taken its buffer."""
    with suppress(ValueError):
        if not stream.closed:
            return stream
    return open(os.devnull, "w", encoding="utf-8", errors="replace")
