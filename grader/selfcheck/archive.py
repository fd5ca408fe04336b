"""Packing the grader and its libraries into a runnable zip. The same input gives the same bytes."""

import io
import stat
import zipfile
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

from grader.errors import GraderError

_PACKAGE = Path(__file__).parents[1]

#: The modules that grade a plan and word the result. No pattern may match ``reference`` or ``rubrics``,
#: which are inside an installed package.
ENGINE = (
    "__init__.py",
    "errors.py",
    "model/*.py",
    "source/*.py",
    "intake/*.py",
    "runner/*.py",
    "sandbox/*.py",
    "sandbox/linux/*.py",
    "sandbox/portable/*.py",
    "sandbox/wasm/__init__.py",
    "compare/*.py",
    "judge/*.py",
    "games/*.py",
    "games/child/*.py",
    "games/judge/*.py",
    "suites/__init__.py",
    "suites/passes_test.py",
    "suites/child/*.py",
    "repair/**/*.py",
    "matches/__init__.py",
    "matches/game.py",
    "matches/messages.py",
    "matches/child.py",
    "matches/players.py",
    "matches/referee.py",
    "matches/marking.py",
    "matches/replays.py",
    "matches/lessons.py",
    "matches/lookahead.py",
    "grading/__init__.py",
    "grading/grader.py",
    "grading/pipeline.py",
    "grading/child.py",
    "grading/pytest_child.py",
    "reports/__init__.py",
    "reports/diffs.py",
    "reports/text.py",
    "reports/text_drawings.py",
    "reports/tallies.py",
    "reports/statuses.py",
    "reports/totals.py",
    "reports/wording.py",
    "reports/markdown.py",
    "selfcheck/__init__.py",
    "selfcheck/frozen.py",
)
#: The libraries that those modules need, by import name. Each must work as pure Python.
ENGINE_LIBRARIES = ("charset_normalizer",)


def runnable_zip(files: Mapping[str, bytes], patterns: Iterable[str], libraries: Iterable[str] = ()) -> bytes:
    """The engine and its libraries, plus these files, modules and libraries. One file is ``__main__.py``."""
    packed = {**files, **modules((*ENGINE, *patterns))}
    for library in (*ENGINE_LIBRARIES, *libraries):
        packed |= _library_files(library)
    return zipped(packed)


def _library_files(name: str) -> dict[str, bytes]:
    """An installed library's Python source and its licence. Compiled speed-ups are left out."""
    from importlib import metadata  # Slow to import, and a bundle loads this module only for zipped().

    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise GraderError(f"the Python package {name} is not installed")
    origin = Path(spec.origin)
    if spec.submodule_search_locations:
        root, sources = origin.parents[1], list(origin.parent.rglob("*.py"))
    else:
        root, sources = origin.parent, [origin]
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in sources}
    for path in metadata.files(name) or ():
        if path.name.startswith("LICEN"):
            files[f"licences/{name}/{path.name}"] = path.read_binary()
    return files


def modules(patterns: Iterable[str]) -> dict[str, bytes]:
    """Each module's source, by its path under ``grader/``."""
    return {
        f"grader/{path.relative_to(_PACKAGE).as_posix()}": path.read_bytes().replace(b"\r\n", b"\n")
        for pattern in patterns
        for path in _PACKAGE.glob(pattern)
    }


def mode_of(data: bytes) -> int:
    return 0o755 if data.startswith(b"#!") else 0o644


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name, (2000, 1, 1, 0, 0, 0))
            entry.create_system = 3  # Unix, even on Windows. Otherwise unzip ignores the file's mode.
            entry.external_attr = (stat.S_IFREG | mode_of(data)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
