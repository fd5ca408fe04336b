"""Letting a test run the student's programs, with ``runpy`` or ``subprocess``, and noting each run."""

import builtins
import os
import runpy
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from hashlib import blake2b
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any
from unittest.mock import patch

from grader.model.messages import RAISED
from grader.model.module_names import module_name
from grader.model.text import one_line, spoken_run
from grader.runner.importer import Importer
from grader.runner.programs import Program, Run
from grader.suites.child.processes import popen_for


class ProgramWatch:
    def __init__(
        self, importer: Importer, note: Callable[[str, str], None] = lambda file, effect: None
    ) -> None:
        """``note`` gets a program's name and a digest of what it printed."""
        self._importer, self._note = importer, note
        self._latest: tuple[Program, Run] | None = None
        self._is_running = self._may_exit = False
        self._has_failed: Callable[[], object] = bool

    @property
    def crash(self) -> Exception | None:
        """What ended the latest run. A test that started it as a process sees only an exit status."""
        return self._latest[1].crash if self._latest else None

    def account(self, with_output: bool) -> str:
        """A sentence about the latest run, if there was one."""
        if not self._latest:
            return ""
        program, run = self._latest
        typed, output = (text.decode(errors="replace") for text in (run.typed, run.output))
        what = spoken_run(" ".join(["python", program.file, *run.arguments]), typed.splitlines())
        if not with_output:
            return f"That was in {what.removesuffix(',')}."
        printed = one_line(repr(output), 200) if output else "nothing"
        return f"{what} printed {printed}" + (f" and ended with status {run.status}." if run.status else ".")

    @contextmanager
    def watching(self, root: str, has_failed: Callable[[], object] = bool) -> Iterator[None]:
        """``root`` is the tests' folder. Once the test ``has_failed``, no later run is kept."""
        self._has_failed = has_failed
        with ExitStack() as undo:
            if self._importer.programs:
                self._may_exit = any(b"SystemExit" in file.read_bytes() for file in Path(root).rglob("*.py"))
                popen = popen_for(self._find, self._start)
                undo.enter_context(patch.object(subprocess, "Popen", popen))
                undo.enter_context(patch.object(os, "system", partial(subprocess.call, shell=True)))
                for name in ("run_path", "run_module"):
                    undo.enter_context(patch.object(runpy, name, partial(self._runpy, getattr(runpy, name))))
            for program in self._importer.programs.values():
                undo.enter_context(
                    patch.object(program, "execute", partial(self._execute, program, program.execute))
                )
                if (module := module_name(program.source)) not in sys.modules:
                    undo.callback(sys.modules.pop, module, None)  # the next test's import must run it again
                # A test may look for the file, or read it.
                copy = Path(root, program.file)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(self._importer.sources[module]["text"], "utf-8", "replace")
            yield

    def _find(self, name: str) -> Program | None:
        """Tests have moved since they were written, so only the end of a path counts."""
        if self._is_running:
            return None
        parts = PurePath(name.removesuffix(".py")).parts if name.endswith(".py") else tuple(name.split("."))

        def fit(program: Program) -> int:
            own = tuple(module_name(program.file).split("."))
            endings = (each for each in (own, own[:-1] if own[-1] == "__main__" else own[-1:]))
            return max((len(each) for each in endings if parts[-len(each) :] == each), default=0)

        best = max(self._importer.programs.values(), key=fit)
        return best if fit(best) else None

    def _start(self, program: Program, run: Run, folder: str, environment: Mapping[str, str] | None) -> None:
        with self._running(program, run):
            program.as_process(run, folder, environment)

    def _runpy(
        self,
        real: Callable[..., Any],
        name: Any,
        init_globals: Any = None,
        run_name: str | None = None,
        *others: Any,
        **keywords: Any,
    ) -> Any:
        if not (program := self._find(os.fsdecode(name))):
            return real(name, init_globals, run_name, *others, **keywords)
        module = ModuleType(run_name or module_name(program.file))
        vars(module).update({**(init_globals or {}), **program.globals(module.__name__)})
        with ExitStack() as undo:
            if module.__name__ in sys.modules:
                undo.callback(sys.modules.__setitem__, module.__name__, sys.modules[module.__name__])
            sys.modules[module.__name__] = module
            program.execute(vars(module))
        return dict(vars(module))

    def _execute(
        self, program: Program, execute: Callable[[dict[str, Any]], None], names: dict[str, Any]
    ) -> None:
        """Under whatever keyboard and screen the test has set up."""
        if self._is_running:
            return execute(names)
        waiting = getattr(getattr(sys.stdin, "buffer", sys.stdin), "getvalue", str)()
        run, ask = Run(sys.argv[1:], waiting.encode() if isinstance(waiting, str) else b""), builtins.input

        def listen(*prompt: object) -> Any:
            answer = ask(*prompt)
            run.typed += (
                b"" if waiting and isinstance(waiting, str) else f"{answer}\n".encode(errors="replace")
            )
            return answer

        screen = _Screen(sys.stdout)
        with (
            self._running(program, run),
            patch.object(builtins, "input", listen),
            patch.object(sys, "stdout", screen),
        ):
            try:
                execute(names)
            except SystemExit as ended:
                # ``exit()`` is a fine way for a program to end, whether or not the solution ends so.
                if ended.code or self._may_exit:
                    raise
            finally:
                run.output = "".join(screen.written).encode(errors="replace")

    @contextmanager
    def _running(self, program: Program, run: Run) -> Iterator[None]:
        if not self._has_failed():
            self._latest = program, run
        self._is_running, effect = True, RAISED
        try:
            yield
            digest = blake2b(b"%d %b" % (run.status, run.output), digest_size=8).hexdigest()
            effect = RAISED if run.crash and not run.output else digest
        finally:
            self._is_running = False
            self._note(program.file, effect)


class _Screen:
    """Passes for the stream, and keeps what is written to it."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.written: list[str] = []

    def write(self, text: str) -> Any:
        count = self._stream.write(text)
        self.written.append(text)
        return count

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
