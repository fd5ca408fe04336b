"""Every check of a rubric, gathered from the Python and the TOML of all the rubrics that it extends."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.assignment.bodies import judged_by
from grader.assignment.definitions import CheckDefinition
from grader.assignment.documents import Document, read_text
from grader.assignment.reference import Layer, Reference
from grader.assignment.rubric import Rubric, checks_in, overlay
from grader.assignment.spelling import suggestion
from grader.errors import RubricError
from grader.games.planning.adapter import renames, rewording
from grader.suites.checks import title_of, with_ids
from grader.suites.survey import FoundTest

POLICY = ("title", "points", "hidden", "function")
"""The keys that a rubric may set for any check. The others say what a check written in TOML asks."""
FORMAT_1 = "format1.toml"
"""A shipped assignment's checks as TOML, for the rubrics that extend it and set one of those other keys."""


@dataclass
class Entry:
    id: str
    table: dict[str, Any] = field(default_factory=dict)
    """Its keys, as a rubric would write them."""
    definition: CheckDefinition | None = None
    """None for a test, and for a check that its table defines."""
    layer: Layer | None = None
    """Where the definition is from."""
    names: dict[str, Any] = field(default_factory=dict)
    """All that the definition's checks.py defines."""
    test: FoundTest | None = None
    """For a check that is a pytest or unittest test."""

    @property
    def owner(self) -> str:
        """The name under [files] that it judges."""
        return str(self.table.get("function", "")).partition(".")[0]


def check_table(rubric: Rubric, reference: Reference, tests: Sequence[FoundTest]) -> dict[str, Entry]:
    """In the order that they run: part by part, and within a part as written."""
    entries = {
        id: Entry(id, {"title": title_of(test), "points": 1, "function": test.function}, test=test)
        for id, test in with_ids(tests)
    }
    for layer in reference.layers:
        for entry in _in_python(layer, reference, rubric):
            inherited = entries[entry.id].table if entry.id in entries else {}
            entry.table = {
                **{key: inherited[key] for key in ("points", "hidden") if key in inherited},
                **entry.table,
            }
            entries[entry.id] = entry
        if layer.folder and (layer.folder / FORMAT_1).exists():
            for id, table in checks_in(Document.read(layer.folder / FORMAT_1).data).items():
                entries[id].table = overlay(entries[id].table, table)
        for id, table in checks_in(layer.document.data).items():
            entry = entries.setdefault(id, Entry(id))
            _check_keys(entry, table, layer.document)
            if entry.definition and (asking := [key for key in table if key not in POLICY]):
                if "kind" not in {**entry.table, **table}:
                    problem = f"checks.py says what {id} asks, so a rubric can set only {', '.join(POLICY)}."
                    raise layer.document.fault(["checks", *id.split(".", 1), asking[0]], problem)
                entry.definition = None
            entry.table = overlay(entry.table, table)
        _note_replaced_probes(layer, entries)
    parts = list(dict.fromkeys(id.partition(".")[0] for id in entries))
    return dict(sorted(entries.items(), key=lambda item: parts.index(item[0].partition(".")[0])))


def counted_ids(rubric: Rubric, entries: dict[str, Entry]) -> list[str]:
    """The checks that are left when the rubric's ``drop`` has been applied."""
    dropped, known = rubric.data["drop"], [*(id.partition(".")[0] for id in entries), *entries]
    for document in rubric.documents:
        for name in document.data.get("drop", []):
            if name not in known:
                raise document.fault(
                    ["drop"], f"there is no part or check {name!r}. {suggestion(name, known)}"
                )
    counted = [id for id in entries if id not in dropped and id.partition(".")[0] not in dropped]
    if not counted:
        raise rubric.fault(["drop" if entries else "checks"], "this leaves the rubric with no checks.")
    return counted


def _check_keys(entry: Entry, table: dict[str, Any], document: Document) -> None:
    key = ["checks", *entry.id.split(".", 1)]
    if entry.test and (other := [name for name in table if name not in (*POLICY, "seconds")]):
        problem = f"{entry.id} is a test, so a rubric can set only {', '.join(POLICY)} and seconds."
        raise document.fault([*key, other[0]], problem)
    if "seconds" in table and "function" in {**entry.table, **table} and not entry.test:
        raise document.fault(
            [*key, "seconds"], "only a test takes this. In checks.py, use @check(seconds=...)."
        )


def _in_python(layer: Layer, reference: Reference, rubric: Rubric) -> Iterator[Entry]:
    if layer.checks is None:
        return
    names, file = reference.load_checks(layer.checks), layer.checks
    definitions = [value for value in names.values() if isinstance(value, CheckDefinition)]
    by_node = {file.function_at(each.asking.body.__code__.co_firstlineno): each for each in definitions}
    renamed, reword, seen = renames(layer.game, reference.game), rewording(layer.game, reference.game), set()
    for node in file.checks:
        where = f"{file.path}, line {node.lineno}"
        if node not in by_node:
            raise RubricError(
                f"{where}: the check {node.name} is lost, since that name is used again further down."
            )
        definition = by_node[node]
        function = definition.function or judged_by(node, layer.game, [*rubric.wanted, *renamed])
        if function is None:
            raise RubricError(
                f'{where}: say what the check {node.name} judges, as in function="{rubric.wanted[0]}".'
            )
        id = definition.id or f"{function.partition('.')[0]}.{node.name}"
        if id in seen:
            raise RubricError(f"{where}: there is a check {id} already.")
        seen.add(id)
        owner, dot, method = function.partition(".")
        function = renamed.get(function) or renamed.get(owner, owner) + dot + method
        table = {"title": reword(definition.title), "points": definition.points, "function": function}
        table["hidden"] = definition.hidden or None
        yield Entry(
            id, {key: value for key, value in table.items() if value is not None}, definition, layer, names
        )


def _note_replaced_probes(layer: Layer, entries: dict[str, Entry]) -> None:
    """A function in a later probes.py replaces its namesake only in a TOML call, so go back to that."""
    probes = layer.folder and layer.folder / "probes.py"
    if not probes or not probes.exists():
        return
    defined = {node.name for node in ast.parse(read_text(probes)).body if isinstance(node, ast.FunctionDef)}
    for entry in entries.values():
        if (
            entry.layer is not layer
            and "kind" in entry.table
            and defined & set(re.findall(r"(\w+)\(", repr(entry.table)))
        ):
            entry.definition = None
