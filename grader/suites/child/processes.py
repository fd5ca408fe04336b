"""A ``subprocess.Popen`` that runs one of the student's programs in this process, and starts no other."""

import io
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from types import GenericAlias
from typing import Any, NamedTuple

from grader.runner.programs import Program, Run

_PYTHON = re.compile(r"(python[\d.]*|py)(\.exe)?", re.IGNORECASE)
_TAKE_A_VALUE = ("-W", "-X")
_REAL = subprocess.Popen

Find = Callable[[str], Program | None]
"""The program that a path or a module's name stands for."""


class Command(NamedTuple):
    program: Program
    arguments: list[str]
    input_file: str = ""


def read_command(args: Any, is_shell: bool, find: Find) -> Command | None:
    """None for anything but Python running one of the programs. A shell may add ``< FILE``."""
    if isinstance(args, (str, bytes, os.PathLike)):
        words = shlex.split(os.fsdecode(args), posix=os.name != "nt") if is_shell else [os.fsdecode(args)]
    else:
        words = list(map(os.fsdecode, args))
    input_file = ""
    if is_shell and words[-2:-1] == ["<"]:
        *words, _, input_file = words
    if is_shell and any(re.match(r"\d?[<>|&;]", word) for word in words):
        return None
    if words and (words[0] == sys.executable or _PYTHON.fullmatch(os.path.basename(words[0]))):
        del words[0]
        while words and words[0].startswith("-") and words[0] != "-c":
            del words[: 2 if words[0] in _TAKE_A_VALUE else 1]
    elif not words or not words[0].endswith(".py"):
        return None
    program = find(words[0]) if words else None
    return Command(program, words[1:], input_file) if program else None


def popen_for(find: Find, start: Callable[[Program, Run, str, Any], None]) -> type:
    """``start`` gets the program, the run to fill in, and the folder and environment to run it in."""

    class Popen:
        __class_getitem__: Any = classmethod(GenericAlias)

        def __new__(cls, args: Any, *others: Any, **options: Any) -> Any:
            command = read_command(args, bool(options.get("shell")), find)
            if command is None or others:
                return _REAL(args, *others, **options)  # which the sandbox refuses
            return _Process(args, command, options, start)

    return Popen


class _Input(io.BytesIO):
    """Keeps what was written, also once it is closed."""

    is_finished = is_too_late = False

    def write(self, data: Any) -> int:
        if self.is_too_late:
            raise RuntimeError("a test must give a program all its input before it reads any of its output")
        return super().write(data)

    def close(self) -> None:
        self.is_finished = True


class _Process:
    """The program runs from start to end when the test first waits for it, or looks at its output."""

    pid = 0

    def __init__(
        self,
        args: Any,
        command: Command,
        options: dict[str, Any],
        start: Callable[[Program, Run, str, Any], None],
    ) -> None:
        self.args, self._command, self._options, self._start = args, command, options, start
        self.returncode: int | None = None
        self._is_text = any(map(options.get, ("text", "universal_newlines", "encoding", "errors")))
        self._folder = os.path.abspath(options.get("cwd") or os.curdir)
        self._typed, self._run = _Input(), Run(command.arguments, b"")
        self.stdin, source = None, options.get("stdin")
        if command.input_file:
            with open(os.path.join(self._folder, command.input_file), "rb") as file:
                self._typed.write(file.read())
        elif source == subprocess.PIPE:
            self.stdin = self._stream(self._typed)
        elif isinstance(source, io.IOBase):
            self._typed.write(_as_bytes(source.read()))
        elif source is not None and source != subprocess.DEVNULL:
            with open(os.dup(source if isinstance(source, int) else source.fileno()), "rb") as file:
                self._typed.write(file.read())

    def __enter__(self) -> "_Process":
        return self

    def __exit__(self, error: object, *details: object) -> None:
        if error is None:
            self.wait()

    @cached_property
    def stdout(self) -> Any:
        self.wait()
        merged = self._run.errors if self._options.get("stderr") == subprocess.STDOUT else b""
        return self._piped("stdout", self._run.output + merged)

    @cached_property
    def stderr(self) -> Any:
        self.wait()
        return self._piped("stderr", self._run.errors)

    def communicate(self, input: Any = None, timeout: float | None = None) -> Sequence[Any]:
        if input and self.stdin:
            self.stdin.write(input)
        return tuple(stream and stream.read() for stream in (self.stdout, self.stderr))

    def poll(self) -> int | None:
        return self.returncode if self.stdin and not self._typed.is_finished else self.wait()

    def wait(self, timeout: float | None = None) -> int:
        """The check's own limit takes the place of a ``timeout``, so that the machine's load is no matter."""
        if self.returncode is None:
            self._run.typed, self._typed.is_too_late = self._typed.getvalue(), True
            self.returncode = 1
            self._start(self._command.program, self._run, self._folder, self._options.get("env"))
            self.returncode = self._run.status
            self._pass_on("stdout", self._run.output)
            self._pass_on(
                "stdout" if self._options.get("stderr") == subprocess.STDOUT else "stderr", self._run.errors
            )
        return self.returncode

    def send_signal(self, number: int = 15) -> None:
        if self.returncode is None:
            self.returncode = -number

    kill = terminate = send_signal

    def _stream(self, pipe: io.BytesIO) -> Any:
        encoding, errors = self._options.get("encoding") or "utf-8", self._options.get("errors")
        return io.TextIOWrapper(pipe, encoding, errors, write_through=True) if self._is_text else pipe

    def _piped(self, name: str, data: bytes) -> Any:
        return self._stream(io.BytesIO(data)) if self._options.get(name) == subprocess.PIPE else None

    def _pass_on(self, name: str, data: bytes) -> None:
        """To a file of the test's, or to the test's own stream."""
        target = self._options.get(name)
        if target is None:
            getattr(sys, name).write(data.decode(errors="replace"))
        elif target not in (subprocess.PIPE, subprocess.DEVNULL):
            os.write(target if isinstance(target, int) else target.fileno(), data)


def _as_bytes(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data
