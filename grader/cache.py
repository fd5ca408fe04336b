"""Keeping what is slow to work out from files, under a digest of their contents.

A plan holds the solution and the hidden cases, so the folder is closed to other users and to student code.
"""

import gc
import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

MOST_ENTRIES = 200

_PACKAGE = Path(__file__).parent
# An installed package also holds the assignments, which are covered by their own digests.
NOT_CODE = {"__pycache__", "reference", "rubrics", "student_template"}
_CODE_ENDINGS = (".py", ".html", ".css", ".js", ".json", ".wit", ".wat")

T = TypeVar("T")


def digest(parts: Iterable[bytes | str]) -> str:
    summed = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        summed.update(b"%d:" % len(data))
        summed.update(data)
    return summed.hexdigest()[:32]


@cache
def code_digest() -> str:
    """Of the grader's own code and templates: the same in a checkout and installed, on any system."""
    files = {}
    for folder, inner, names in os.walk(_PACKAGE):
        inner[:] = [name for name in inner if name not in NOT_CODE]
        place = Path(folder).relative_to(_PACKAGE).as_posix()
        for name in names:
            if name.endswith(_CODE_ENDINGS) and not name.startswith("."):
                # Every command reads these hundreds of files, and pathlib would triple the time.
                with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                    files[f"{place}/{name}"] = file.read().replace(b"\r\n", b"\n")
    return digest(part for name in sorted(files) for part in (name, files[name]))


def cache_folder(kind: str = "plans") -> Path | None:
    """None where no folder of this user's own can be had. Nothing is kept then."""
    with suppress(OSError):
        named = os.environ.get("GRADER_CACHE")
        folder = (Path(named) if named else user_cache_path("game-grader")).absolute() / kind
        folder.mkdir(0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if sys.platform == "win32" or (status.st_uid == os.geteuid() and not status.st_mode & 0o007):
            return folder
    return None


def remembered(contents: Iterable[bytes | str], work_out: Callable[[], T]) -> T:
    """What ``work_out`` gives, now or in an earlier run with the same contents and the same grader."""
    if (folder := cache_folder()) is None:
        return work_out()
    path = folder / digest([code_digest(), sys.version, *contents])
    with suppress(Exception):  # a damaged file can raise anything, and is then written anew
        others, value = _unpickled(path.read_bytes())
        if others == _stamps(others):
            return value  # type: ignore[no-any-return]
    with _noting_opened_files() as opened:
        value = work_out()
    with suppress(OSError):
        unfinished = path.with_suffix(f".{os.urandom(4).hex()}")
        unfinished.write_bytes(pickle.dumps((_stamps(opened), value)))
        unfinished.replace(path)
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-MOST_ENTRIES]:
            old.unlink()
    return value


def _unpickled(data: bytes) -> Any:
    """Collecting garbage while a large plan is built would find none, and take most of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return pickle.loads(data)
    finally:
        if was_enabled:
            gc.enable()


def _stamps(paths: Iterable[str]) -> dict[str, str | None]:
    stamps: dict[str, str | None] = dict.fromkeys(paths)
    for path in stamps:
        with suppress(OSError):
            stamps[path] = digest([Path(path).read_bytes()]) if Path(path).is_file() else None
    return stamps


_watching: list[set[str]] = []


@contextmanager
def _noting_opened_files() -> Iterator[set[str]]:
    """The cases may read a file from anywhere, and the plan is out of date once that file changes."""
    _install_hook()
    _watching.append(opened := set[str]())
    try:
        yield opened
    finally:
        _watching.pop()


@cache
def _install_hook() -> None:
    installed = (sys.prefix, sys.base_prefix, str(_PACKAGE), "/proc/", "/dev/")

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _watching and event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            path = str(Path(arguments[0]).absolute())
            with suppress(ValueError):
                path = source_from_cache(path) if path.endswith(".pyc") else path
            if not path.startswith(installed):
                _watching[-1].add(path)

    sys.addaudithook(hook)
