"""The names of handed-in files: repairing them, refusing unsafe ones, and telling debris from work."""

import re
import unicodedata
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from grader.model.text import one_line

if TYPE_CHECKING:
    from zipfile import ZipInfo

_DEBRIS = re.compile(
    r"""(?:^|/)(?:
        __macosx | __pycache__ | \.ipynb_checkpoints | \.virtual_documents | \.ds_store | thumbs\.db
      | desktop\.ini | \.git | \.hg | \.svn | \.idea | \.vscode | \.vs | \.history | \.spyproject
      | \.(?:mypy|pytest|ruff)_cache | \.hypothesis | \.tox | \.nox | \.cache | \.trash(?:es|-\d+)?
      | node_modules | (?:site|dist)-packages | __pypackages__ | conda-meta | pyvenv\.cfg
      | \.pixi | \.conda | \.pythonlibs | \.?venv/(?:bin|scripts|lib|lib64|include|share|etc)
      | lib(?:64)?/python\d\.\d+t? | tempcoderunnerfile\.py | build/lib | [^/]*\.egg-info
      | (?:\._|\.\#|~\$|\.~lock\.)[^/]* | \#[^/]*\# | \.[^/]*\.sw[nop]
    )(?:/|\Z) | ~\Z""",
    re.VERBOSE,
)
_ENVIRONMENT_SIGN = re.compile(r"(?:^|(?<=/))(?:pyvenv\.cfg\Z|conda-meta(?:/|\Z))")
_ENVIRONMENT_PARTS = frozenset(
    {"bin", "scripts", "lib", "lib64", "libs", "include", "share", "etc", "man", "dlls", "library", "tools"}
    | {"ssl", "sbin", "libexec", "condabin", "pkgs", "compiler_compat", ".gitignore", "cachedir.tag"}
)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_MAX_NAME = 1000
_UTF8_FLAG = 0x800


def entry_name(info: "ZipInfo") -> str:
    """A zip entry's name as its maker saw it. Not yet safe: see ``safe_path``."""
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        try:
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = info.filename
    return repair_name(name)


def repair_name(name: str) -> str:
    """Valid, composed Unicode with forward slashes, from a name that may hold undecodable bytes."""
    if not name.isascii():
        name = name[: _MAX_NAME + 1]
        try:
            name = name.encode("utf-8", "surrogateescape").decode()
        except UnicodeDecodeError as error:  # A name is too short for its encoding to be detected.
            name = error.object.decode("cp1252", "replace")
        except UnicodeEncodeError:
            name = _CONTROL.sub("_", name)
        name = unicodedata.normalize("NFC", name)
    return _CONTROL.sub("_", name).replace("\\", "/")


def safe_path(name: str) -> str | None:
    """A repaired name as a plain relative path, or None if it is empty or could lead outside its folder."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or ".." in parts or _ABSOLUTE.match(name) or len(name) > _MAX_NAME:
        return None
    return "/".join(parts)


def defused(name: str) -> str:
    """The harmless last part of an unsafe name, to show in a note."""
    last = name.rstrip("/").rpartition("/")[2][-100:]
    return last if last.strip(".") else "unnamed"


def is_debris(path: str) -> bool:
    """Whether an editor, an operating system or a package manager made this, rather than the student."""
    return _DEBRIS.search(path.lower()) is not None


def environments(paths: Iterable[str]) -> set[str]:
    """The folders, each with its final slash, that are virtual environments under whatever name."""
    return {path[: sign.start()] for path in paths if (sign := _ENVIRONMENT_SIGN.search(path))}


def in_environment(path: str, folders: Container[str]) -> bool:
    """Whether this is part of one of those environments. Work saved in the folder itself is not."""
    start = 0
    for part in path.split("/", 64):
        if part.lower() in _ENVIRONMENT_PARTS and path[:start] in folders:
            return True
        start += len(part) + 1
    return False


def unclashed(path: str, taken: Container[str]) -> str:
    """The path itself if it is free, else ``nim (2).py`` and so on."""
    folder, slash, name = path.rpartition("/")
    stem, dot, suffix = name.partition(".")
    number = 1
    while path in taken:
        number += 1
        path = f"{folder}{slash}{stem} ({number}){dot}{suffix}"
    return path


def quoted(path: str) -> str:
    """A path in quotes, for a note. A long one is cut at the start, to keep the file's name."""
    return f"'{one_line(path if len(path) <= 80 else '...' + path[-77:], 90)}'"


def listed(items: Iterable[str], most: int = 4) -> str:
    """``a, b and c``, or ``a, b, c, d and 7 more``."""
    words = list(dict.fromkeys(items))
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
