"""The text of an assignment's files, gathered from the folders of its rubric."""

import binascii
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric
from grader.assignment.spelling import nearest
from grader.errors import RubricError
from grader.intake.names import is_debris
from grader.intake.scan import scan
from grader.model.domain import InPlanning
from grader.model.module_names import module_name, packages_around, top_name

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
        """All that the reference and the cases may import, but for the given files, by module name."""
        found = {path.stem: path for folder in self.folders for path in folder.glob("*.py")}
        for file in self.own_given:
            found.pop(top_name(file), None)
        found |= {module_name(file): path for file, path in {**self.solution, **self.probes}.items()}
        return found | dict(zip(self.case_modules, self.cases, strict=True))

    @property
    def paths(self) -> list[Path]:
        """Of all the instructor's own code."""
        return [*self.modules.values(), *self.own_given.values(), *self.checks.values()]

    @property
    def own_given(self) -> dict[str, Path]:
        return {file: path for file, path in self.given.items() if file not in self.built_in}

    @property
    def data_folder(self) -> Path:
        """The last reference folder that has any of the data, or else the folder that does."""
        roots = [root_of(file, path) for file, path in self.data.items()]
        return [*roots, *(folder for folder in self.folders if folder in roots)][-1]

    @property
    def given_roots(self) -> dict[str, Path]:
        """For each given file, the folder in which the data that is handed out beside it lies now."""
        roots = {}
        for file, path in self.own_given.items():
            beside = [name for name in self.data if "/" not in file or top_name(name) == top_name(file)]
            roots[file] = root_of(beside[0], self.data[beside[0]]) if beside else root_of(file, path)
        return roots

    @property
    def case_modules(self) -> list[str]:
        return [f"cases{number or ''}" for number in range(len(self.cases))]


def root_of(file: str, path: Path) -> Path:
    """The reference or template folder in which ``file`` was found."""
    return path.parents[file.count("/")]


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
    handed_out: dict[str, Path] = {}
    for name in rubric.data.get("given", []):
        path = domain.given_files.get(name) or last(rubric.templates, name, ["given"])
        if name in files:
            raise rubric.fault(["given"], f"{name} is under [files] too. Students either write it or get it.")
        if not name.endswith(".py") and not path.is_dir():
            raise rubric.fault(["given"], f"{path} is neither a Python file nor a package.")
        inside = _files_under(name.removesuffix("/"), rubric.templates) if path.is_dir() else {name: path}
        handed_out |= {file: path for file, path in inside.items() if file not in files}
    skeleton = {name: last(rubric.templates, name, ["files", name]) for name in files}
    solution = {name: last(rubric.references, name, ["files", name]) for name in files}
    # A package's __init__.py need not be listed. It goes with the work if any of that is in the package.
    for file in _initialisers([*files, *handed_out]):
        found = [*every(rubric.templates, file), *every(rubric.references, file)]
        if not found or file in files or file in handed_out:
            continue
        if file in _initialisers(files):
            skeleton[file], solution[file] = last(rubric.templates, file, ["files"]), found[-1]
        else:
            handed_out[file] = last(rubric.templates, file, ["given"])
    given = {file: path for file, path in handed_out.items() if file.endswith(".py")}
    data = {file: path for file, path in handed_out.items() if file not in given}
    data |= {name: last(rubric.references, name, ["data"]) for name in rubric.data.get("data", [])}
    probes = {
        name: [usual, *every(rubric.references, name)][-1] for name, usual in domain.probe_files.items()
    }
    for number, path in enumerate(every(rubric.references, "probes.py")):
        probes[f"probes{number or ''}.py"] = path
    # The students may be set a file of that name.
    checks = [] if "checks.py" in (*files, *given) else every(rubric.references, "checks.py")
    sources = Sources(
        solution,
        skeleton,
        given,
        probes,
        every(rubric.references, "cases.py"),
        {path.parent: path for path in checks},
        rubric.references,
        data,
        frozenset(domain.given_files),
    )
    _refuse_secret_imports(sources)
    return sources


def _files_under(package: str, templates: tuple[Path, ...]) -> dict[str, Path]:
    found = {
        path.relative_to(folder).as_posix(): path
        for folder in templates
        for path in sorted((folder / package).rglob("*"))
        if path.is_file()
    }
    return {file: path for file, path in found.items() if not is_debris(file) and "/." not in file}


def _initialisers(files: Iterable[str]) -> list[str]:
    return sorted({f"{folder}/__init__.py" for file in files for folder in packages_around(file)})


def _refuse_secret_imports(sources: Sources) -> None:
    """Such a given file would work beside the reference, and then fail for every student."""
    secret = sources.modules.keys() - set(map(module_name, sources.solution))
    for path in sources.own_given.values():
        for each in scan(read_text(path)).imports:
            if each.module in secret and not each.line.indent:
                problem = f"{each.module}.py is not there when this file is loaded beside a student's code."
                raise RubricError(f"{path}, line {each.line.number}: {problem}")
