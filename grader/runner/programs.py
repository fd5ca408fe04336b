"""Running a script as ``python sticks.py`` would, but in this process, since no code may start another."""

import builtins
import io
import os
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from grader.model.module_names import module_name
from grader.runner.signals import Undefined

# These are never the program's own way of ending.
_OURS = (MemoryError, NotImplementedError, Undefined)


class Printed(str):
    """What a program printed, without the prompts that it gave to ``input()``."""

    with_prompts: str
    status: int


@dataclass
class Run:
    arguments: Sequence[str]
    typed: bytes
    output: bytes = b""
    errors: bytes = b""
    without_prompts: bytes = b""
    status: int = 0
    crash: Exception | None = None


class Program:
    """What a check gets as ``student["sticks.py"]``."""

    def __init__(
        self, file: str, source: str, execute: Callable[[dict[str, Any]], None], modules: Collection[str]
    ) -> None:
        """``file`` is its name in the rubric, and ``source`` its path now. ``execute`` runs its code in a
        namespace. Each run imports the work's other ``modules`` afresh."""
        self.file, self.source, self.execute, self._modules = file, source, execute, modules
        self._location = os.path.abspath(source)
        self.latest: Run | None = None

    def run(self, typed: str | Sequence[object] = "", *arguments: object) -> Printed:
        """``typed`` is a text or a list of lines, and the ``arguments`` are those of the command line."""
        if not isinstance(typed, (str, list, tuple)):
            typed = [typed]
        text = typed if isinstance(typed, str) else "".join(f"{line}\n" for line in typed)
        text += "\n" if text and not text.endswith("\n") else ""
        run = self.as_process(Run([*map(str, arguments)], text.encode()))
        if run.crash:
            raise run.crash
        printed = Printed(run.without_prompts.decode(errors="replace"))
        printed.with_prompts, printed.status = run.output.decode(errors="replace"), run.status
        return printed

    def as_process(self, run: Run, folder: str = "", environment: Mapping[str, str] | None = None) -> Run:
        """Fills in how the run went."""
        self.latest = run
        with _console(run), _own_process([self.file, *run.arguments], self._modules, folder, environment):
            main = sys.modules["__main__"] = ModuleType("__main__")
            vars(main).update(self.globals("__main__"))
            threads = threading.enumerate()
            try:
                self.execute(vars(main))
            except SystemExit as ended:
                run.status = ended.code if isinstance(ended.code, int) else int(ended.code is not None)
                if not isinstance(ended.code, int | None):
                    print(ended.code, file=sys.stderr)
            except _OURS:
                raise
            except Exception as error:
                run.status, run.crash = 1, error
                print("Traceback (most recent call last):", file=sys.stderr)
                print(*traceback.format_exception_only(error), sep="", end="", file=sys.stderr)
            for thread in threading.enumerate():
                if thread not in threads and not thread.daemon:
                    thread.join()
            # A file that the program left open is written out now.
            for held in vars(main).values():
                if isinstance(held, io.IOBase):
                    with suppress(OSError, ValueError):
                        held.flush()
        return run

    def globals(self, name: str) -> dict[str, Any]:
        package = module_name(self.file).rpartition(".")[0] or None
        return {"__name__": name, "__file__": self._location, "__package__": package, "__spec__": None}

    def place(self) -> tuple[ModuleType, str]:
        """For ``Work``, which finds each graded name as an attribute of a module."""
        holder = ModuleType(module_name(self.file))
        setattr(holder, self.file, self)
        return holder, self.file


class _Pipe(io.BytesIO):
    def close(self) -> None:
        """What was written must outlast a program that closes its output."""


@contextmanager
def _console(run: Run) -> Iterator[None]:
    pipes = _Pipe(run.typed), _Pipe(), _Pipe()
    output, real_open = pipes[1], builtins.open
    prompts: list[slice] = []

    def ask(prompt: object = "") -> str:
        start = output.tell()
        sys.stdout.write(str(prompt))
        prompts.append(slice(start, output.tell()))
        if not (line := sys.stdin.readline()):
            raise EOFError("the program asks for more input than was typed")
        return line.removesuffix("\n")

    def open_(file: Any, mode: str = "r", *args: Any, **keywords: Any) -> Any:
        if type(file) is int and 0 <= file <= 2:
            return pipes[file] if "b" in mode else text(pipes[file])
        return real_open(file, mode, *args, **keywords)

    def text(pipe: _Pipe) -> io.TextIOWrapper:
        return io.TextIOWrapper(pipe, "utf-8", newline=None if pipe is pipes[0] else "\n", write_through=True)

    def leave(status: object = None) -> None:
        raise SystemExit(status)

    streams = dict(zip(("stdin", "stdout", "stderr"), map(text, pipes), strict=True))
    with _set(vars(sys), **streams), _set(vars(builtins), input=ask, open=open_, exit=leave, quit=leave):
        try:
            yield
        finally:
            with suppress(OSError, ValueError):
                sys.stdout.flush()  # it may be a stream of the program's own by now
    run.output, run.errors = output.getvalue(), pipes[2].getvalue()
    starts, stops = [0, *(each.stop for each in prompts)], [*(each.start for each in prompts), None]
    run.without_prompts = b"".join(run.output[start:stop] for start, stop in zip(starts, stops, strict=True))


@contextmanager
def _own_process(
    command: list[str], modules: Collection[str], folder: str, environment: Mapping[str, str] | None
) -> Iterator[None]:
    """Nothing that one run sets up is left for the next."""

    def take_out() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in ("__main__", *modules) if name in sys.modules}

    def set_environment(values: Mapping[str, str]) -> None:
        if values != os.environ:
            os.environ.clear()
            os.environ.update(values)

    def forget_loggers(before: list[Any]) -> None:
        if logging := sys.modules.get("logging"):
            logging.root.handlers[:] = before

    with ExitStack() as undo:
        undo.callback(sys.modules.update, take_out())
        undo.callback(take_out)
        undo.enter_context(_set(vars(sys), argv=command, path=sys.path[:]))
        undo.callback(os.chdir, os.getcwd())
        undo.callback(set_environment, dict(os.environ))
        undo.callback(
            forget_loggers, sys.modules["logging"].root.handlers[:] if "logging" in sys.modules else []
        )
        forget_loggers([])
        os.chdir(folder or os.curdir)
        set_environment(os.environ if environment is None else environment)
        yield


@contextmanager
def _set(names: dict[str, Any], **values: Any) -> Iterator[None]:
    """As ``mock.patch.dict``, which is too slow to import in every child."""
    before = {name: names[name] for name in values if name in names}
    names.update(values)
    try:
        yield
    finally:
        for name in values:
            names.pop(name, None)
        names.update(before)
