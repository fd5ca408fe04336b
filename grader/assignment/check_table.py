"""Every check of an assignment, with what its rubric and those that it extends say about each."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar

from grader.assignment.reference import Reference
from grader.assignment.rubric import Rubric, checks_in, key_of
from grader.assignment.spelling import suggestion
from grader.errors import RubricError
from grader.model.module_names import is_script, owner_of
from grader.model.plan import Body, Check

SWITCHES = ("hidden", "extra", "as_handed_in")
"""The keys of a check that are false unless they are set."""

_ONLY_FOR_SOME = {
    "seconds": "only a test takes this. In checks.py, use @check(seconds=...).",
    "forbid": "this check runs the code. Forbid things in a check of its own, under another name.",
    "file": "only a check with forbid takes this.",
    "opponent": "this check is no match. Give the match another name.",
    "levels": "only a check with an opponent or with Score() takes this.",
    **dict.fromkeys(("opponent_name", "games", "board"), "only a check with an opponent takes this."),
}


@dataclass
class Entry(ABC):
    """A check that is not compiled yet. There is a subclass for each way of writing one."""

    id: str
    table: dict[str, Any]
    """Its keys, as a rubric would write them."""

    runs_when_dropped: ClassVar[bool] = True
    own_keys: ClassVar[frozenset[str]] = frozenset()
    """The keys of a rubric's table that only its kind of check takes."""

    @abstractmethod
    def compile(self, reference: Reference, entries: Mapping[str, "Entry"]) -> Check:
        """With the reference's answers. Raises RubricError."""

    @property
    def layer(self) -> int:
        """The position of the rubric that brings it, among those that extend each other."""
        return 0

    @property
    def files(self) -> Collection[str]:
        """The students' files that it is known to use, besides those that compiling it shows."""
        return ()

    @property
    def owner(self) -> str:
        """The name under [files] that it judges."""
        return owner_of(self.table["function"])

    @property
    def key(self) -> list[str]:
        return key_of(self.id)

    def fault(self, rubric: Rubric, name: str, problem: str) -> RubricError:
        """About one of its keys."""
        return rubric.fault([*self.key, name] if name in self.table else self.key, problem)

    def as_check(self, body: Body) -> Check:
        return Check(
            id=self.id,
            part=self.id.partition(".")[0],
            title=self.table["title"],
            points=Decimal(str(self.table["points"])),
            function=self.table.get("function", ""),
            body=body,
            **{key: self.table.get(key, False) for key in SWITCHES},
        )

    def validate(self, reference: Reference) -> None:
        """Catch what a schema cannot, such as a name that refers to nothing."""
        self.validate_points(reference.rubric)
        self.validate_function(reference)

    def validate_points(self, rubric: Rubric) -> None:
        if "points" not in self.table:
            raise self.fault(rubric, "points", "a check needs points.")
        if (points := Decimal(str(self.table["points"]))) != round(points, 4):
            raise self.fault(rubric, "points", "points may have at most four decimal places.")

    def validate_function(self, reference: Reference) -> None:
        rubric = reference.rubric
        owner, method = self.owner, self.table["function"].removeprefix(self.owner)[1:]
        if is_script(owner) and owner not in rubric.wanted:
            raise self.fault(
                rubric, "function", f'to run it, add programs = ["{owner}"] at the top of the rubric.'
            )
        if owner not in rubric.wanted:
            problem = f"there is no name under [files] called {owner!r}. {suggestion(owner, rubric.wanted)}"
            raise self.fault(rubric, "function", problem)
        own = getattr(reference.work[owner], "__dict__", ())
        # For an enumeration, dir() leaves the methods out.
        methods = sorted({*own, *(name for name in dir(reference.work[owner]) if not name.startswith("__"))})
        if method and method not in methods:
            problem = f"there is no method of the reference's {owner} called {method!r}."
            raise self.fault(rubric, "function", f"{problem} {suggestion(method, methods)}")


def check_table(rubric: Rubric, written: Iterable[Entry]) -> dict[str, Entry]:
    """In the order that they run: part by part, and within a part as written."""
    written = list(written)
    entries: dict[str, Entry] = {}
    for layer, document in enumerate(rubric.documents):
        for entry in (each for each in written if each.layer == layer):
            # A check that replaces an inherited one keeps these keys, unless it sets them.
            inherited = entries[entry.id].table if entry.id in entries else {}
            entry.table = {
                key: inherited[key] for key in ("points", *SWITCHES) if key in inherited
            } | entry.table
            entries[entry.id] = entry
        for id, table in checks_in(document.data).items():
            key = key_of(id)
            if id not in entries:
                if {"games", "levels"} & table.keys():
                    raise document.fault(key, 'a match needs an opponent, as in opponent = "random".')
                raise document.fault(key, f"there is no check {id!r}. {suggestion(id, entries)}")
            for name in sorted(table.keys() & _ONLY_FOR_SOME.keys() - entries[id].own_keys):
                raise document.fault([*key, name], _ONLY_FOR_SOME[name])
            entries[id].table |= table
    parts = list(dict.fromkeys(id.partition(".")[0] for id in entries))
    return dict(sorted(entries.items(), key=lambda item: parts.index(item[0].partition(".")[0])))


def counted_ids(rubric: Rubric, entries: Mapping[str, Entry]) -> list[str]:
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
