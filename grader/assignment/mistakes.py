"""The known mistakes: each is an edit to the reference, kept in ``mistakes.toml`` with the words for it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grader.assignment.compile_checks import Compiled
from grader.assignment.documents import Document
from grader.assignment.rubric import Rubric
from grader.assignment.sources import Sources, every, root_of
from grader.assignment.spelling import nearest, suggestion
from grader.model.module_names import owner_of
from grader.model.plan import Mistake
from grader.model.result import Misconception

_SCHEMA = Path(__file__).with_name("mistakes.schema.json")


class _Misfit(Exception):
    """An edit does not fit its file. The arguments are the key at fault, and why."""


def load_mistakes(
    rubric: Rubric, sources: Sources, reference: Mapping[str, str], compiled: Compiled
) -> tuple[Mistake, ...]:
    counted = [check for check in compiled.checks if check.counted]
    files = {check.id: rubric.home_of(owner_of(check.function)) for check in counted}
    mistakes = []
    for id, document in _entries(rubric, compiled.every_id).items():
        entry = document.data[id]
        if entry["check"] not in files:
            continue
        if any(check.match and check.id == entry["check"] for check in counted):
            problem = "a mistake is known by its wrong answers, and a match has none. Name another check."
            raise document.fault([id, "check"], problem)
        file = entry.get("file", files[entry["check"]])
        if file not in sources.solution and document.path.parent == rubric.references[-1]:
            raise document.fault([id, "file"], f"there is no file {file!r}. {suggestion(file, reference)}")
        if file not in reference:
            continue
        solution = sources.solution[file]
        later = rubric.references[rubric.references.index(document.path.parent) + 1 :]
        is_inherited = root_of(file, solution) in later
        try:
            text = _edited(reference[file], entry, solution)
            _must_compile(text, solution)
        except _Misfit as misfit:
            # An edit that was written for a file which this rubric has since replaced no longer applies.
            if is_inherited:
                continue
            raise document.fault([id, misfit.args[0]], misfit.args[1]) from None
        named = Misconception(id, entry["summary"], entry["hint"])
        # Without a dropped file, the cases that show it may be gone.
        is_for_another_course = is_inherited or bool(compiled.withdrawn)
        mistakes.append(Mistake(named, entry["check"], {file: text}, is_for_another_course))
    return tuple(mistakes)


def _entries(rubric: Rubric, ids: tuple[str, ...]) -> dict[str, Document]:
    """Each mistake's name, and the last file that has it."""
    found: dict[str, Document] = {}
    for path in every(rubric.references, "mistakes.toml"):
        document = Document.read(path)
        document.validate(_SCHEMA)
        for id, entry in document.data.items():
            if "drop" in entry:
                if found.pop(id, None) is None:
                    raise document.fault([id], f"there is no such inherited mistake. {suggestion(id, found)}")
            elif entry["check"] in ids:
                found[id] = document
            else:
                hint = suggestion(entry["check"], ids)
                raise document.fault([id, "check"], f"there is no check {entry['check']!r}. {hint}")
    return found


def _edited(text: str, entry: Mapping[str, Any], path: Path) -> str:
    old, new = ([entry[key]] if isinstance(entry[key], str) else entry[key] for key in ("old", "new"))
    if len(old) != len(new):
        raise _Misfit("new", f"must have one text for each in old: {len(old)}, not {len(new)}.")
    for before, after in zip(old, new, strict=True):
        if before not in text:
            near = nearest(before.strip(), map(str.strip, text.split("\n")), 0.4)
            hint = f" The nearest line is {near!r}." if near else ""
            raise _Misfit("old", f"{before!r:.100} is not in {path}.{hint}")
        if (count := text.count(before)) > 1:
            raise _Misfit("old", f"{before!r:.100} stands {count} times in {path}. Quote more of its line.")
        text = text.replace(before, after)
    return text


def _must_compile(text: str, path: Path) -> None:
    try:
        compile(text, path.name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise _Misfit("new", f"leaves a syntax error: {error}.") from None
