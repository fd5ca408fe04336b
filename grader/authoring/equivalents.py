"""``equivalent.toml``: the mutants that are as right as the reference, each with the reason."""

import json
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.documents import Document
from grader.assignment.rubric import Rubric
from grader.assignment.sources import every
from grader.assignment.spelling import suggestion
from grader.authoring.mutants import Change, normal_form
from grader.model.plan import Plan

FILE = "equivalent.toml"


@dataclass(frozen=True)
class Equivalent:
    change: Change
    where: str
    """Its file and line."""
    is_inherited: bool
    """Such an entry is for its own rubric to keep true, so it is never stale here."""


def equivalent_file(rubric: Rubric) -> Path:
    """The rubric's own list, whether or not it is there yet."""
    last = rubric.documents[-1].path.resolve()
    is_own = not _is_inherited(rubric, rubric.references[-1])
    return (rubric.references[-1] if is_own else last.parent.parent / "reference" / last.stem) / FILE


def read_equivalents(rubric: Rubric, plan: Plan) -> dict[Change, Equivalent]:
    listed = {}
    for path in every(rubric.references, FILE):
        document = Document.read(path)
        document.validate(Path(__file__).with_name("equivalent.schema.json"))
        for number, entry in enumerate(document.data.get("mutant", [])):
            key: list[str | int] = ["mutant", number]
            if entry["file"] not in rubric.data["files"]:
                hint = suggestion(entry["file"], plan.reference)
                raise document.fault([*key, "file"], f"there is no file {entry['file']!r}. {hint}")
            if not entry["reason"].strip():
                raise document.fault([*key, "reason"], "say why this mutant is as right as the reference.")
            old, new = (_normal(document, [*key, side], entry[side]) for side in ("old", "new"))
            change = Change(entry["file"], entry.get("function", ""), old, new, entry.get("occurrence", 1))
            listed[change] = Equivalent(change, document.where(key), _is_inherited(rubric, path.parent))
    return listed


def entry_for(change: Change) -> str:
    fields = {"file": change.file, "function": change.function, "old": change.old, "new": change.new}
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items() if value]
    if change.occurrence > 1:
        lines.append(f"occurrence = {change.occurrence}")
    return "\n".join(["[[mutant]]", *lines, 'reason = ""'])


def _is_inherited(rubric: Rubric, folder: Path) -> bool:
    return len(rubric.as_far_as(folder).documents) < len(rubric.documents)


def _normal(document: Document, key: list[str | int], code: str) -> str:
    """As this version of Python writes it, whichever wrote the entry."""
    try:
        return normal_form(code)
    except (SyntaxError, ValueError):
        raise document.fault(key, f"{code!r} is not Python. Copy it from 'grader verify'.") from None
