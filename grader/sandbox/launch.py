"""Starting an interpreter that knows nothing of the grader's environment, working folder or memory."""

import os
import subprocess
import sys
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox.environment import FIXED_VARIABLES, STARTUP_VARIABLES

# The folder or zip that holds ``grader`` comes after the standard library, so that it can shadow none of it.
# Nearly all that the imports and the checks make is kept, so frequent collections would find nothing.
_BOOT = """\
import gc, sys
gc.set_threshold(50_000)
module, home, count, *rest = sys.argv[1:]
sys.path[:] = [*filter(None, sys.path), home, *rest[:int(count)]]
sys.argv[:] = [""]
__import__(module, fromlist=["main"]).main(*rest[int(count):])
"""
# On Windows, wasmtime picks its library by the processor that the environment names.
_INHERITED = (*STARTUP_VARIABLES, "SYSTEMROOT", "PROCESSOR_ARCHITECTURE")


def launch(module: str, *arguments: str, stdin: int, stdout: int, stderr: int) -> "subprocess.Popen[bytes]":
    """Run ``main(*arguments)`` of a module, out of reach of the terminal's Ctrl-C."""
    home = str(Path(__file__).absolute().parents[2])
    packages = package_folders()
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    python, flags = sys.executable, 0
    if sys.platform == "win32":
        # A virtual environment's python.exe only starts the real one, as another process.
        python, flags = getattr(sys, "_base_executable", python), subprocess.CREATE_NO_WINDOW
    try:
        return subprocess.Popen(
            [python, "-S", "-c", _BOOT, module, home, str(len(packages)), *packages, *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            bufsize=0,
            cwd=Path(home).anchor,
            env=FIXED_VARIABLES | inherited,
            start_new_session=True,
            creationflags=flags,
        )
    except OSError as error:
        raise GraderError(f"cannot start Python for the sandbox: {error}") from error


def temporary_folder() -> str:
    """Where the user wants temporary files. The tempfile module would cost more to import."""
    named = (os.environ.get(name) for name in ("TMPDIR", "TEMP", "TMP"))
    return str(Path(next(filter(None, named), "/tmp")).absolute())


def package_folders() -> list[str]:
    folders = (Path(entry).absolute() for entry in sys.path)
    return [str(folder) for folder in folders if folder.name in ("site-packages", "dist-packages")]
