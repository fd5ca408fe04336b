"""The text of an assignment's files, gathered from the folders of its rubric."""

import binascii
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric, holds_checks
from grader.assignment.spelling import nearest
from grader.games.child import toys

TOYS = "toys.py"
_RESERVED = ("cases.py", "states.py", "probes.py")

TOYS_FILE = Path(toys.__file__)

# For an assignment with no states.py: a board is text, or lists of plain values.
_PLAIN_BOARDS = """\
def read(value):
    if type(value) not in (list, tuple):
        return value if type(value) is str else None
    cells = [each if each is None or type(each) in (int, bool, float) else read(each) for each in value]
    return None if cells.count(None) > sum(each is None for each in value) else tuple(cells)
"""


@dataclass(frozen=True)
class Sources:
    """Each field maps a file's name to where it is."""

    solution: dict[str, Path]
    skeleton: dict[str, Path]
    given: dict[str, Path]
    probes: dict[str, Path]
    cases: list[Path]
    checks: dict[Path, Path]
    """The checks.py of each reference folder that has one."""
    folders: tuple[Path, ...]
    data: dict[str, Path]
    """What is handed out for the student's code to open."""

    @property
    def encoded_data(self) -> dict[str, str]:
        return {name: binascii.b2a_base64(path.read_bytes()).decode() for name, path in self.data.items()}

    @property
    def modules(self) -> dict[str, Path]:
        """All that the reference and the cases may import, by module name."""
        found = {path.stem: path for folder in self.folders for path in folder.glob("*.py")}
        files = {**self.solution, **self.given, **self.probes}
        found |= {file.removesuffix(".py"): path for file, path in files.items() if file != TOYS}
        return found | dict(zip(self.case_modules, self.cases, strict=True))

    @property
    def case_modules(self) -> list[str]:
        return [f"cases{number or ''}" for number in range(len(self.cases))]

    @property
    def probe_texts(self) -> dict[str, str]:
        return {"states.py": _PLAIN_BOARDS, **texts(self.probes)}


def texts(files: dict[str, Path]) -> dict[str, str]:
    return {name: read_text(path) for name, path in files.items()}


def every(folders: tuple[Path, ...], name: str) -> list[Path]:
    return [folder / name for folder in folders if (folder / name).exists()]


def gather(rubric: Rubric) -> Sources:
    def last(folders: tuple[Path, ...], name: str, key: list[str]) -> Path:
        found = every(folders, name)
        if not found:
            near = nearest(
                name, [TOYS, *(path.name for folder in folders for path in folder.glob("*.py"))], 0.8
            )
            hint = f" Did you mean {near!r}?" if near else ""
            raise rubric.fault(key, f"there is no file {folders[-1] / name}.{hint}")
        return found[-1]

    files = rubric.data.get("files", {})
    for name in (*files, *rubric.data.get("given", [])):
        if name in _RESERVED:
            key = ["files", name] if name in files else ["given"]
            raise rubric.fault(key, f"{name} has a meaning of its own in an assignment. Use another name.")
    for name in rubric.data.get("data", []):
        is_inside = not name.startswith("/") and ".." not in name.split("/") and not {"\\", ":"} & set(name)
        if not is_inside or name.endswith(".py") or not last(rubric.references, name, ["data"]).is_file():
            raise rubric.fault(["data"], f"{name!r} must be a file in the reference folder, and not Python.")
    given = {
        name: TOYS_FILE if name == TOYS else last(rubric.templates, name, ["given"])
        for name in rubric.data.get("given", [])
    }
    probes = {path.name: path for path in every(rubric.references, "states.py")}
    for number, path in enumerate(every(rubric.references, "probes.py")):
        probes[f"probes{number or ''}.py"] = path
    return Sources(
        {name: last(rubric.references, name, ["files", name]) for name in files},
        {name: last(rubric.templates, name, ["files", name]) for name in files},
        given,
        probes,
        every(rubric.references, "cases.py"),
        {path.parent: path for path in every(rubric.references, "checks.py") if holds_checks(path)},
        rubric.references,
        {name: last(rubric.references, name, ["data"]) for name in rubric.data.get("data", [])},
    )
