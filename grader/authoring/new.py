"""Starting an assignment from the tic-tac-toe example, and writing any new assignment's files."""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from grader.assignment.shipped import RESERVED
from grader.errors import UsageError
from grader.privacy import StaffRights

# A hyphen in a folder's name makes mypy take its files for top-level modules, as they take each other.
_STARTER = Path(__file__).with_name("starter")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def new_assignment(name: str, root: Path) -> list[Path]:
    """Write all of it or none of it, never over anything, and give the paths of its files."""
    rubric, reference, template = free_places(name, root)
    files = {rubric: (_STARTER / "rubric.toml").read_bytes()}
    for source, folder in {"reference-files": reference, "template": template}.items():
        found = (path for path in (_STARTER / source).rglob("*") if path.suffix in (".py", ".toml", ".md"))
        files |= {folder / path.relative_to(_STARTER / source): path.read_bytes() for path in sorted(found)}
    return write_all_or_none(files, reference, template)


def free_places(name: str, root: Path) -> tuple[Path, Path, Path]:
    """Where the rubric, the reference and the template go. Raises UsageError if any of them is taken."""
    if not _NAME.fullmatch(name):
        raise UsageError(f"{name[:80]!r} cannot be a name. Use up to 64 letters, digits, - and _: tictactoe.")
    if name.lower() in RESERVED:
        raise UsageError(
            f'{name} is a shipped assignment. To adapt it, write a rubric with extends = "{name}".'
        )
    places = root / "rubrics" / f"{name}.toml", root / "reference" / name, root / "student_template" / name
    for path in places:
        if os.path.lexists(path):
            raise UsageError(f"{path} is there already. Choose another name.")
        if os.path.lexists(path.parent) and not path.parent.is_dir():
            raise UsageError(f"{path.parent} is a file, where a folder must go.")
    return places


def write_all_or_none(files: Mapping[Path, bytes], reference: Path, template: Path) -> list[Path]:
    with ExitStack() as undo:
        template.mkdir(parents=True)
        undo.callback(shutil.rmtree, template, ignore_errors=True)
        StaffRights.inside(reference).make_folder(reference)
        undo.callback(shutil.rmtree, reference, ignore_errors=True)
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                undo.callback(path.unlink, missing_ok=True)
                file.write(data)
        undo.pop_all()
    return list(files)
