"""The child's side of the conversation that ``grader.model.messages`` describes."""

import gc
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any, BinaryIO, NoReturn

from grader.model.domain import InChild
from grader.model.messages import (
    Ask,
    Cases,
    Load,
    Notes,
    Summary,
    Tag,
)
from grader.runner import bytecode, repeatable
from grader.runner.bodies import BodyRunner
from grader.runner.crashes import describe_endless
from grader.runner.definitions import code_of, describe_definition, describe_failure
from grader.runner.endless import watching_for_endless_loops
from grader.runner.equality import EQUALS_EVERYTHING
from grader.runner.importer import Importer
from grader.runner.loading import load
from grader.runner.signals import Blocked, Fault, Skipped, advice_on
from grader.runner.tracing import Trace, exit_if_endless

Answer = tuple[Tag, Any, Notes]
TryEdits = Callable[..., Any]
"""Takes an ``EditTrial``, the cases and a function that answers one. Gives each answer under each edit."""

MOST_BYTES = 900_000

# Bound now, so that a student who patches the json module changes nothing here.
_JSON_MODULES = [name for name in sys.modules if name.partition(".")[0] == "json"]
_decode = json.JSONDecoder().decode
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=lambda thing: None).encode


def serve(
    requests: BinaryIO,
    answers: BinaryIO,
    domain: type[InChild] = InChild,
    edit_trier: Callable[[Importer], TryEdits] | None = None,
) -> None:
    try:
        _Conversation(requests, answers, domain, edit_trier).run()
    except (OSError, MemoryError):
        raise
    except Exception:
        answers.write(_encode([Tag.INTERNAL]).encode() + b"\n")
        answers.flush()
        raise


class _Conversation:
    def __init__(
        self,
        requests: BinaryIO,
        answers: BinaryIO,
        domain: type[InChild],
        edit_trier: Callable[[Importer], TryEdits] | None,
    ) -> None:
        self._requests, self._answers = requests, answers
        self._domain, self._edit_trier = domain, edit_trier
        self._try_edits: TryEdits | None = None
        self._streams = sys.stdout, sys.stderr
        for name in _JSON_MODULES:
            sys.modules.pop(name, None)

    def run(self) -> None:
        self._load(self._hear())
        while request := self._hear():
            self._answer_all(request["ask"], request["cases"])

    def _load(self, request: Load) -> None:
        repeatable.install()
        repeatable.restart()
        work, importer, self._stand_ins = load(request, self._tell, self._domain)
        self._work, self._importer = work, importer
        self._texts = {source["path"]: source["text"] for source in request["sources"]}
        definitions = {name: describe_definition(work, name, importer) for name in request["functions"]}
        for name, definition in definitions.items():
            definition["setbacks"] = importer.setbacks.behind(work.spelling(name.partition(".")[0]))
        self._tell(Tag.LOADED, definitions)
        # Whatever the top-level lines built stays out of every later collection.
        gc.freeze()

    def _answer_all(self, ask: Ask, cases: Cases) -> None:
        work = self._work
        _restore(self._streams)
        repeatable.restart()
        work.domain.learn(ask["names"])
        self._stand_ins.begin(work, ask["function"])
        body = BodyRunner(work, bytecode.unpack(ask["code"]), ask["body"], ask["observer"], ask["counted"])
        if ask["loop"]:
            exit_if_endless(*ask["loop"])
        if ask["trial"] and self._edit_trier:
            self._try_edits = self._try_edits or self._edit_trier(self._importer)
            for answer in self._try_edits(ask["trial"], cases, partial(self._answer, body)):
                self._tell(*answer)
        else:
            with watching_for_endless_loops(self._texts, self._give_up):
                self._answer_cases(body, ask, cases)
        gc.freeze()
        self._tell(Tag.DONE, Summary(names=work.domain.names))

    def _answer_cases(self, body: BodyRunner, ask: Ask, cases: Cases) -> None:
        for arguments, settings in cases:
            if ask["trace"]:
                with Trace(code_of(self._work, ask["function"])) as trace:
                    tag, content, notes = self._answer(body, arguments, settings)
                notes["returned"] = trace.returned
            else:
                tag, content, notes = self._answer(body, arguments, settings)
            if self._importer.refusals.take():
                notes["refused"] = True
            if notes:
                self._tell(tag, content, notes)
            else:
                self._tell(tag, content)

    def _give_up(self, loop: FrameType) -> NoReturn:
        """An exception would not do, since the loop might catch it."""
        self._tell(Tag.CRASH, describe_endless(loop, self._importer.files))
        os._exit(0)

    def _answer(self, body: BodyRunner, arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> Answer:
        notes: Notes = {}
        self._importer.equality.take()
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
            tag, content = Tag.CRASH, describe_failure(error, self._importer)
            if advice := advice_on(error) or self._work.domain.advice(error):
                notes["advice"] = advice
        if self._importer.equality.take() and tag in (Tag.VALUE, Tag.SKIPPED):
            tag, content = Tag.FAULT, EQUALS_EVERYTHING
        if body.calls:
            notes["calls"] = body.calls
        return tag, content, notes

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
