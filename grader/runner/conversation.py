"""What every child that runs a student's work does: it loads that, and then hears and tells lines of JSON."""

import json
import os
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, BinaryIO

from grader.model.domain import InChild
from grader.model.messages import Load, Tag
from grader.runner import repeatable
from grader.runner.definitions import describe_definition
from grader.runner.loading import load
from grader.runner.surroundings import furnish

MOST_BYTES = 900_000

# Bound now, so that a student who patches the json module changes nothing here.
_JSON_MODULES = [name for name in sys.modules if name.partition(".")[0] == "json"]
_decode = json.JSONDecoder().decode
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=lambda thing: None).encode


class Conversation(ABC):
    def __init__(self, requests: BinaryIO, answers: BinaryIO, domain: type[InChild]) -> None:
        self._requests, self._answers, self._domain = requests, answers, domain
        self._streams = sys.stdout, sys.stderr
        for name in _JSON_MODULES:
            sys.modules.pop(name, None)

    def serve(self) -> None:
        try:
            self._load(request := self.hear())
            self.converse(request)
        except (OSError, MemoryError):
            raise
        except Exception:
            self._answers.write(_encode([Tag.INTERNAL]).encode() + b"\n")
            self._answers.flush()
            raise

    @abstractmethod
    def converse(self, request: Load) -> None:
        """Answer the requests that follow this one."""

    def _load(self, request: Load) -> None:
        repeatable.install()
        repeatable.restart()
        furnish(request)
        work, importer, self.stand_ins = load(request, self.tell, self._domain)
        self.work, self.importer = work, importer
        definitions = {name: describe_definition(work, name, importer) for name in request["functions"]}
        for name, definition in definitions.items():
            definition["setbacks"] = importer.setbacks.behind(work.spelling(name.partition(".")[0]))
        self.tell(Tag.LOADED, definitions)

    def hear(self) -> Any:
        line = self._requests.readline()
        return _decode(line.decode()) if line else None

    def tell(self, *message: Any) -> None:
        line = _encode(message)
        if len(line) > MOST_BYTES:
            line = _encode([Tag.FAULT, "gives an answer that is far too large."])
        try:  # noqa: SIM105 (this is the hottest path, and suppress costs three calls)
            self._streams[0].flush()
        except (OSError, ValueError):
            pass
        self._answers.write(line.encode() + b"\n")
        self._answers.flush()

    def restore(self) -> None:
        """Undo what earlier code did to the interpreter, where it could fail a later request."""
        sys.stdout, sys.stderr = map(_usable, self._streams)
        # With a limit of millions, an endless recursion would end as lack of memory.
        sys.setrecursionlimit(min(max(1000, sys.getrecursionlimit()), 10_000))


def _usable(stream: Any) -> Any:
    """The stream, or one that discards if the student's code has closed it or taken its buffer."""
    with suppress(ValueError):
        if not stream.closed:
            return stream
    return open(os.devnull, "w", encoding="utf-8", errors="replace")
