"""The known mistakes: each is an edit to the reference, kept in ``mistakes.toml`` with the words for it."""

from collections.abc import Iterator, Mapping
from typing import Any

from grader.assignment.documents import Document, suggestion
from grader.assignment.rubric import Rubric
from grader.assignment.sources import Sources, every
from grader.model.plan import Check, Mistake
from grader.model.result import Misconception


def load_mistakes(
    rubric: Rubric, sources: Sources, reference: Mapping[str, str], checks: tuple[Check, ...]
) -> tuple[Mistake, ...]:
    found = {m.misconception.id: m for m in _mistakes(rubric, sources, reference, checks)}
    return tuple(found.values())


def _mistakes(
    rubric: Rubric, sources: Sources, reference: Mapping[str, str], checks: tuple[Check, ...]
) -> Iterator[Mistake]:
    homes = {name: file for file, names in rubric.data["files"].items() for name in names}
    files = {check.id: homes[check.function.partition(".")[0]] for check in checks if check.counted}
    for path in every(rubric.references, "mistakes.toml"):
        document = Document.read(path)
        document.validate("mistakes.schema.json")
        for id, entry in document.data.items():
            if entry["check"] not in rubric.checks:
                hint = suggestion(entry["check"], rubric.checks)
                raise document.fault([id, "check"], f"there is no check {entry['check']!r}. {hint}")
            if entry["check"] not in files:
                continue
            file = entry.get("file", files[entry["check"]])
            if file not in reference:
                raise document.fault(
                    [id, "file"], f"there is no file {file!r}. {suggestion(file, reference)}"
                )
            text = apply_edit(reference[file], entry)
            # An edit that was written for a file which this rubric has since replaced no longer applies.
            is_stale = rubric.references.index(path.parent) < rubric.references.index(
                sources.solution[file].parent
            )
            if text is None and not is_stale:
                problem = (
                    f"each old text must stand exactly once in {sources.solution[file]}, and have a new one."
                )
                raise document.fault([id, "old"], problem)
            if text is not None:
                yield Mistake(
                    Misconception(id, entry["summary"], entry["hint"]), entry["check"], {file: text}
                )


def apply_edit(text: str, entry: Mapping[str, Any]) -> str | None:
    old, new = ([entry[key]] if isinstance(entry[key], str) else entry[key] for key in ("old", "new"))
    if len(old) != len(new):
        return None
    for before, after in zip(old, new, strict=True):
        if text.count(before) != 1:
            return None
        text = text.replace(before, after)
    return text
