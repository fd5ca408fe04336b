"""Grading one submission on a platform: in time, and with the bundle's secrets locked away."""

import contextlib
import os
import signal
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from grader.errors import GraderError
from grader.grading.grader import Grader, grader_error
from grader.model.plan import Plan
from grader.model.result import Result
from grader.model.text import one_line
from grader.platforms.platform import INSTALL_PYTEST, SPARE_SECONDS
from grader.sandbox.clock import Clock
from grader.sandbox.sandbox import Sandbox
from grader.selfcheck.frozen import PLAN_FILE, pytest_wanted, thaw


class _Overtime(BaseException):
    """Not an Exception, so that no ``except Exception`` in the engine catches it."""


@dataclass(frozen=True)
class PlatformJob:
    plan: Plan
    bundle: Path
    """The folder that holds the program and the plan."""
    seconds: float
    """For the submission, matches and all."""

    def grade(
        self, work: Callable[[Grader], Result], secrets: Sequence[Path] = (), private: Sequence[Path] = ()
    ) -> Result:
        """Student code is kept from all these paths. The ``secrets`` are closed by their modes as well."""
        if wanted := pytest_wanted(self.plan):
            return grader_error(self.plan, f"the checks need {wanted}. Staff must run: {INSTALL_PYTEST}")
        secrets = [path for path in (self.bundle / PLAN_FILE, *secrets) if path.exists()]
        private = [path for path in (self.bundle, *secrets, *private) if path.exists()]
        # The platform's own limit makes no allowance for a busy machine, so neither can ours.
        clock = Clock(most_stretch=1, end=self.seconds)
        # A platform gives each submission a container of its own, so the kernel's protections will do.
        try:
            with (
                _locked({self.bundle: 0o700} | dict.fromkeys(secrets, 0)),
                _time_limit(self.seconds + SPARE_SECONDS * 3 / 4),
                Grader(
                    self.plan, sandbox=Sandbox(private=private, clock=clock, always_native=True)
                ) as grader,
            ):
                return work(grader)
        except _Overtime:
            return grader_error(self.plan, "it ran out of time")
        except Exception as error:
            if os.environ.get("GRADER_DEBUG"):
                raise
            # The text of any other error could quote a hidden case.
            return grader_error(
                self.plan, str(error) if isinstance(error, OSError | GraderError) else type(error).__name__
            )


def main(platform: str, program: str, folder: str) -> int:
    """Exits with 3, and writes no score, when the grader fails and the platform's report cannot say so."""
    bundle = Path(program).absolute().parent
    try:
        plan = thaw((bundle / PLAN_FILE).read_bytes()).plan
        module = import_module(f"grader.platforms.{platform}")
        module.run(PlatformJob(plan, bundle, module.PLATFORM.seconds_for(plan)), Path(folder).absolute())
    except (GraderError, OSError) as error:
        print(f"grader: {one_line(str(error), 2000)}", file=sys.stderr)
        return 3
    return 0


def publish(path: Path, text: str) -> None:
    """Write a file atomically. A link left at that path is replaced, not followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    with unfinished.open("xb") as file:
        file.write(text.encode())
    unfinished.replace(path)


@contextlib.contextmanager
def _locked(modes: dict[Path, int]) -> Iterator[None]:
    """Mode 0 also stops code that runs as the grader's own user, where seccomp keeps it from chmod."""
    with contextlib.ExitStack() as undo:
        for path, mode in modes.items() if os.name == "posix" else ():
            with contextlib.suppress(OSError):  # read-only, or somebody else's
                before = stat.S_IMODE(path.stat().st_mode)
                path.chmod(mode)
                undo.callback(path.chmod, before)
        yield


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Stop the job if the grader itself hangs. The engine has its own limits for student code."""
    if sys.platform == "win32":
        yield
        return

    def stop(*_: object) -> None:
        raise _Overtime

    before = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
