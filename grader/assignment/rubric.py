"""A rubric file, laid over the ones that it extends."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.assignment.documents import Document, Key, read_text
from grader.assignment.shipped import find_rubric
from grader.assignment.spelling import nearest, suggestion
from grader.cache import digest
from grader.errors import RubricError, UsageError

#: Draws the cases that students can read, in the self-check and the public bundles.
HANDOUT_SEED = "game-grader"

_SCHEMA = Path(__file__).with_name("rubric.schema.json")
_TOML_CHECK_KEYS = (
    *("kind", "call", "cases", "routes", "also", "shown", "needs", "if_failed", "uses", "leans_on"),
    *("stand_ins", "aspect", "state", "height", "moves_from", "ended_from"),
)
WRITE_IT_IN_PYTHON = (
    'Write it in checks.py, in the reference folder. "Checks in TOML" in CHANGELOG.md shows how.'
)


@dataclass(frozen=True)
class Rubric:
    name: str
    documents: tuple[Document, ...]
    """The one that is extended comes first."""
    data: dict[str, Any]
    references: tuple[Path, ...]
    """Folders, in the same order. A file in a later one takes the place of its namesake."""
    templates: tuple[Path, ...]
    own_references: tuple[Path | None, ...]
    """For each document, the reference folder that it brings."""

    @property
    def wanted(self) -> list[str]:
        """The names under [files], and the programs."""
        return [name for names in self.data["files"].values() for name in names]

    @property
    def lineage(self) -> tuple[str, ...]:
        """The names of the rubrics that it extends, and then its own."""
        return tuple(document.data.get("name", document.path.stem) for document in self.documents)

    @property
    def public_seed(self) -> str:
        """The seed that depends on no secret file: the rubric's own, or else the handout's."""
        return str(self.data.get("seed", HANDOUT_SEED))

    @property
    def default_seed(self) -> str:
        """What staff grade on when they give no seed: the rubric's own, or else a digest of the solution.

        Every copy of the course has the solution, and no handout does.
        """
        if "seed" in self.data:
            return str(self.data["seed"])
        paths = (folder / name for folder in self.references for name in sorted(self.data["files"]))
        return digest(read_text(path) for path in paths if path.is_file())

    def home_of(self, name: str) -> str | None:
        return next((file for file, names in self.data["files"].items() if name in names), None)

    def as_far_as(self, folder: Path) -> "Rubric":
        """The rubric that brought this reference folder, without those that extend it."""
        earlier = (_assemble(self.documents[: count + 1]) for count in range(len(self.documents)))
        return next(rubric for rubric in earlier if folder in rubric.references)

    def fault(self, key: Key, problem: str) -> RubricError:
        """The error, pointing at the last file that sets as much of the key as any does."""
        for length in range(len(key), -1, -1):
            for document in reversed(self.documents):
                if document.has(key[:length]):
                    return document.fault(key, problem)
        raise AssertionError("every document has the empty key")

    def must_be_among(self, key: Key, what: str, words: Iterable[str], known: Iterable[str]) -> None:
        known = list(known)
        for word in words:
            if word not in known:
                raise self.fault(key, f"there is no {what} {word!r}. {suggestion(word, known)}")


def load_rubric(assignment: str | os.PathLike[str]) -> Rubric:
    return _assemble(_lineage(find_rubric(assignment)))


def _assemble(documents: Sequence[Document]) -> Rubric:
    data: dict[str, Any] = {}
    dropped: list[str] = []
    for document in documents:
        data = overlay(data, document.data)
        dropped += document.data.get("drop", [])
    data["drop"] = dropped
    # A program is graded as a name in its file is.
    for file in data.get("programs", []):
        data["files"] = overlay(data.get("files", {}), {file: [*data.get("files", {}).get(file, []), file]})
    if not data.get("files"):
        raise documents[-1].fault([], 'a rubric needs a [files] table, or extends = "NAME" at its top.')
    name = documents[-1].data.get("name", documents[-1].path.stem)
    references = _folders(documents, "reference", "reference")
    templates = _folders(documents, "template", "student_template")
    return Rubric(
        name, tuple(documents), data, (*filter(None, references),), (*filter(None, templates),), references
    )


def checks_in(data: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The tables under [checks], by id."""
    parts = data.get("checks", {})
    return {f"{part}.{name}": check for part, checks in parts.items() for name, check in checks.items()}


def key_of(id: str, *inner: str) -> list[str]:
    """Where a check's table is in a rubric, or a key inside it."""
    return ["checks", *id.split(".", 1), *inner]


def _lineage(path: Path) -> list[Document]:
    documents: list[Document] = []
    while True:
        document = Document.read(path, _nest_dotted_ids)
        _refuse_checks_in_toml(document)
        document.validate(_SCHEMA)
        documents.insert(0, document)
        if "extends" not in document.data:
            return documents
        try:
            path = find_rubric(document.data["extends"], document.path.parent, document.path)
        except UsageError as error:
            raise document.fault(["extends"], str(error)) from None
        if any(path.samefile(seen.path) for seen in documents):
            raise document.fault(["extends"], "a rubric cannot extend itself.")


def _refuse_checks_in_toml(document: Document) -> None:
    """The schema would only call these keys unknown, and not say where they have gone."""
    keys = [["game"]]
    for part, checks in _tables_in(document.data.get("checks")):
        for name, _ in _tables_in(checks):
            keys += [["checks", part, name, key] for key in _TOML_CHECK_KEYS]
    if key := next(filter(document.has, keys), None):
        raise document.fault(key, f"a rubric no longer says what a check asks. {WRITE_IT_IN_PYTHON}")


def _tables_in(value: object) -> list[tuple[str, Any]]:
    items = value.items() if isinstance(value, dict) else ()
    return [(name, table) for name, table in items if isinstance(table, dict)]


def _nest_dotted_ids(data: dict[str, Any]) -> dict[str, Any]:
    """``[checks."part.name"]`` means ``[checks.part.name]``."""
    checks = data.get("checks")
    if isinstance(checks, dict):
        data["checks"] = {}
        for id, value in checks.items():
            part, dot, name = id.partition(".")
            data["checks"] = overlay(data["checks"], {part: {name: value} if dot else value})
    return data


def overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(under.get(key), dict)
        merged[key] = overlay(under[key], value) if both_tables else value
    return merged


def _folders(documents: Sequence[Document], key: str, usual: str) -> tuple[Path | None, ...]:
    """For each rubric, the folder that it names, or else the one of its name beside ``rubrics/``."""
    folders: list[Path | None] = []
    for document in documents:
        here = document.path.resolve()
        own_name = document.data.get("name", here.stem)
        candidates = [here.parents[0].parent / usual / name for name in (here.stem, own_name)]
        if key in document.data:
            candidates = [here.parent / document.data[key]]
        folder = next((candidate for candidate in candidates if os.path.isdir(candidate)), None)  # noqa: PTH112
        folders.append(folder.resolve() if folder and folder.resolve() not in folders else None)
        if not folder and (key in document.data or document is documents[0]):
            missing = Path(os.path.normpath(candidates[0]))
            beside = [path.name for path in missing.parent.glob("*") if path.is_dir()]
            if near := nearest(missing.name, beside):
                advice = f" Did you mean {near!r}?" if key in document.data else f" Is it {near!r}?"
            else:
                advice = "" if key in document.data else f' Make it, or name another with {key} = "FOLDER".'
            raise document.fault([key], f"there is no folder {missing}.{advice}")
    return tuple(folders)
