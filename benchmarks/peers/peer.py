"""What the benchmark needs of a peer, and the environment that each is installed in."""

import os
import shutil
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from benchmarks.checks import Passed
from benchmarks.processes import run


@dataclass(frozen=True)
class Desk:
    """Where a peer grades one batch."""

    environment: Path
    folder: Path
    students: tuple[Path, ...]
    """Each one's files, newly written, so that no bytecode is left from an earlier batch."""

    def run(
        self,
        program: str,
        *words: str | Path,
        cwd: Path | None = None,
        accept: Collection[int] = (0,),
        **env: str,
    ) -> str:
        programs, home = self.environment / "bin", self.environment / "home"
        # The user's own Jupyter kernels and settings stay out of it.
        settings = {"PATH": f"{programs}{os.pathsep}{os.defpath}", "HOME": str(home), **env}
        return run([programs / program, *words], cwd or self.folder, settings, accept)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    how: str
    prepare: Callable[[Desk], None]
    """Writes the tests, and lays the work out as the peer wants it."""
    grade: Callable[[Desk], None]
    """The only step that is timed."""
    read: Callable[[Desk], Passed]
    starts_kernels: bool = False
    """Such a peer takes seconds for a submission, and so gets a small batch."""
    needs: tuple[str, ...] = ()
    """Packages that it cannot grade without, and does not ask for."""


def install(peer: Peer, environments: Path, announce: Callable[[str], None]) -> Path:
    packages = [f"{peer.name}=={peer.version}", *peer.needs]
    return environment_with([packages], environments / peer.name, announce)


def environment_with(installs: list[list[str]], environment: Path, announce: Callable[[str], None]) -> Path:
    """Each of the ``installs`` has the arguments of one ``pip install``. It is kept for later runs."""
    stamp, wanted = environment / "installed", f"{installs} on {sys.version}"
    if stamp.exists():
        if stamp.read_text() == wanted:
            return environment
        shutil.rmtree(environment)
    announce(f"installing {' '.join(installs[0])} in {environment}")
    environment.parent.mkdir(parents=True, exist_ok=True)
    run([sys.executable, "-m", "venv", environment], environment.parent)
    for arguments in installs:
        run([environment / "bin" / "python", "-m", "pip", "install", "--quiet", *arguments], environment)
    (environment / "home").mkdir(exist_ok=True)
    stamp.write_text(wanted)
    return environment
