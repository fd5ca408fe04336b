"""The assignments that come with the grader, and finding a rubric by name or path."""

import os
from collections.abc import Iterable
from pathlib import Path

from grader.assignment.spelling import nearest, suggestion
from grader.errors import UsageError

_PACKAGE = Path(__file__).resolve().parents[1]
# Installed, the three folders of assignment data are inside the package. In a checkout they are beside it.
ROOT = _PACKAGE if (_PACKAGE / "rubrics").is_dir() else _PACKAGE.parent
RESERVED = ("kalah", "nim", "nim-lab")
"""These names always mean the shipped assignments. A course's own rubric wins over any other."""


def shipped_names() -> list[str]:
    return sorted(path.stem for path in (ROOT / "rubrics").glob("*.toml"))


def find_rubric(
    assignment: str | os.PathLike[str], base: Path = Path(), extended_by: Path | None = None
) -> Path:
    """A shipped name, the path of a rubric file, or the name of one in ``rubrics/`` under ``base``."""
    text = os.fspath(assignment)
    shipped = [ROOT / "rubrics" / f"{text}.toml"] if text in shipped_names() else []
    own = [base / text, base / f"{text}.toml", base / "rubrics" / f"{text}.toml"]
    for path in (*shipped, *own) if text in RESERVED else (*own, *shipped):
        if extended_by and os.path.isfile(path) and shipped and path.samefile(extended_by):  # noqa: PTH113
            continue  # a course's rubric may extend the shipped one of its own name
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
            return path
    if text.endswith(".toml") or Path(text).name != text:
        beside = [Path(text).with_name(path.name).as_posix() for path in _rubrics((base / text).parent)]
        near = nearest(text, [*beside, *shipped_names()], 0.8) or nearest(Path(text).stem, shipped_names(), 1)
        raise UsageError(
            f"no such rubric file: {base / text}" + (f". Did you mean {near!r}?" if near else "")
        )
    local = [path.stem for path in _rubrics(base if base.name == "rubrics" else base / "rubrics")]
    raise UsageError(f"no assignment named {text!r}. {suggestion(text, [*shipped_names(), *local])}")


def refuse_a_rubric_among(work: Iterable[Path], assignment: str | os.PathLike[str]) -> None:
    """A name is looked up in the current folder, which may be a student's. A rubric runs unconfined."""
    found = find_rubric(assignment)
    if found == Path(assignment) or found.is_absolute():
        return  # the user gave its path, or it is a shipped one
    for path in work:
        if found.absolute().parent.resolve().is_relative_to(path.resolve()):
            raise UsageError(
                f"{found} is inside the work to be graded, so it may be a student's. "
                "Run this in the course's folder, or give the path of your rubric."
            )


def _rubrics(folder: Path) -> list[Path]:
    try:
        return sorted(folder.glob("*.toml"))
    except (OSError, ValueError):
        return []
