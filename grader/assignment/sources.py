"""The text of an assignment's files, gathered from the folders of its rubric."""

import binascii
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric
from grader.assignment.spelling import nearest
from grader.model.domain import InPlanning

_RESERVED = ("cases.py", "probes.py")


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
    built_in: frozenset[str]
    """The files that every child has already, whether or not they are given."""

    @property
    def encoded_data(self) -> dict[str, str]:
        return {name: binascii.b2a_base64(path.read_bytes()).decode() for name, path in self.data.items()}

    @property
    def modules(self) -> dict[str, Path]:
        """All that the reference and the cases may import, by module name."""
        found = {path.stem: path for folder in self.folders for path in folder.glob("*.py")}
        files = {**self.solution, **self.given, **self.probes}
        found |= {file.removesuffix(".py"): path for file, path in files.items() if file not in self.built_in}
        return found | dict(zip(self.case_modules, self.cases, strict=True))

    @property
    def case_modules(self) -> list[str]:
        return [f"cases{number or ''}" for number in range(len(self.cases))]


def texts(files: dict[str, Path]) -> dict[str, str]:
    return {name: read_text(path) for name, path in files.items()}


def every(folders: tuple[Path, ...], name: str) -> list[Path]:
    return [folder / name for folder in folders if (folder / name).exists()]


def gather(rubric: Rubric, domain: type[InPlanning]) -> Sources:
    def last(folders: tuple[Path, ...], name: str, key: list[str]) -> Path:
        found = every(folders, name)
        if not found:
            near = nearest(
                name,
                [*domain.given_files, *(path.name for folder in folders for path in folder.glob("*.py"))],
                0.8,
            )
            hint = f" Did you mean {near!r}?" if near else ""
            raise rubric.fault(key, f"there is no file {folders[-1] / name}.{hint}")
        return found[-1]

    files = rubric.data.get("files", {})
    for name in (*files, *rubric.data.get("given", [])):
        if name in _RESERVED or name in domain.probe_files:
            key = ["files", name] if name in files else ["given"]
            raise rubric.fault(key, f"{name} has a meaning of its own in an assignment. Use another name.")
    for name in rubric.data.get("data", []):
        is_inside = not name.startswith("/") and ".." not in name.split("/") and not {"\\", ":"} & set(name)
        if not is_inside or name.endswith(".py") or not last(rubric.references, name, ["data"]).is_file():
            raise rubric.fault(["data"], f"{name!r} must be a file in the reference folder, and not Python.")
    given = {
        name: domain.given_files.get(name) or last(rubric.templates, name, ["given"])
        for name in rubric.data.get("given", [])
    }
    probes = {
        name: [usual, *every(rubric.references, name)][-1] for name, usual in domain.probe_files.items()
    }
    for number, path in enumerate(every(rubric.references, "probes.py")):
        probes[f"probes{number or ''}.py"] = path
    # The students may be set a file of that name.
    checks = [] if "checks.py" in (*files, *given) else every(rubric.references, "checks.py")
    return Sources(
        {name: last(rubric.references, name, ["files", name]) for name in files},
        {name: last(rubric.templates, name, ["files", name]) for name in files},
        given,
        probes,
        every(rubric.references, "cases.py"),
        {path.parent: path for path in checks},
        rubric.references,
        {name: last(rubric.references, name, ["data"]) for name in rubric.data.get("data", [])},
        frozenset(domain.given_files),
    )
