"""The checks that forbid imports, calls or constructs, whether a rubric or a ``checks.py`` has them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from grader.assignment.check_table import Entry
from grader.assignment.definitions import RuleDefinition
from grader.assignment.reference import Reference
from grader.assignment.rubric import Rubric, checks_in
from grader.assignment.sources import texts
from grader.assignment.spelling import suggestion
from grader.errors import RubricError
from grader.model.messages import SourceFile
from grader.model.module_names import is_script, module_name
from grader.model.plan import NO_BODY, Check, Rule
from grader.model.submission import Wanted
from grader.model.text import listing
from grader.runner.rule_reader import RuleReader
from grader.source.forbidden import CONSTRUCTS

_WORD = re.compile(r"\w+")
_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_FORMS = {
    "imports": (_NAME, 'the name of a module, such as "itertools"'),
    "calls": (rf"\.?{_NAME}", 'the name of a function or a method, such as "sorted", "math.sqrt" or ".sort"'),
}


@dataclass
class RuleEntry(Entry):
    position: int
    where: str = ""
    """Its file and line, if it is in a checks.py."""

    runs_when_dropped = False
    own_keys = frozenset({"forbid", "file"})

    @property
    def layer(self) -> int:
        return self.position

    @property
    def owner(self) -> str:
        return str(self.table.get("function", "")).partition(".")[0]

    def fault(self, rubric: Rubric, name: str, problem: str) -> RubricError:
        if self.where and not any(document.has([*self.key, name]) for document in rubric.documents):
            return RubricError(f"{self.where}: the check {self.id}: {problem}")
        return super().fault(rubric, name, problem)

    def validate(self, reference: Reference) -> None:
        rubric, forbidden = reference.rubric, self.table["forbid"]
        self.validate_points(rubric)
        if is_script(function := self.table.get("function", "")):
            raise self.fault(rubric, "function", f'a whole program is named as file = "{function}".')
        if self.owner:
            self.validate_function(reference)
        if file := self.table.get("file"):
            if self.owner:
                raise self.fault(rubric, "file", "give a function or a file, and not both.")
            if file not in rubric.data["files"]:
                problem = f"there is no file {file!r} under [files]. {suggestion(file, rubric.data['files'])}"
                raise self.fault(rubric, "file", problem)
        if not any(forbidden.values()):
            raise self.fault(rubric, "forbid", "name some imports, calls or constructs to forbid.")
        for key, (form, words) in _FORMS.items():
            for name in forbidden.get(key, ()):
                if not re.fullmatch(form, name.removesuffix("()")):
                    raise self.fault(rubric, "forbid", f"{name!r} is not {words}.")
        for name in forbidden.get("constructs", ()):
            if name not in CONSTRUCTS:
                raise self.fault(
                    rubric, "forbid", f"there is no construct {name!r}. {suggestion(name, CONSTRUCTS)}"
                )

    def compile(self, reference: Reference, entries: Mapping[str, Entry]) -> Check:
        rubric, function = reference.rubric, self.table.get("function", "")
        files = [self.table["file"]] if "file" in self.table else list(rubric.data["files"])
        forbidden = {
            key: tuple(name.removesuffix("()") for name in names)
            for key, names in self.table["forbid"].items()
        }
        rule = Rule(**forbidden, files=() if function else tuple(files), advice=self.table.get("advice", ""))
        others = [each for each in entries.values() if not isinstance(each, RuleEntry)]
        names = [function] if function else [name for file in files for name in rubric.data["files"][file]]
        about = [
            each
            for each in others
            if any(f"{each.table['function']}.".startswith(f"{name}.") for name in names)
        ]
        if names and reference.withdrawn.issuperset(name.partition(".")[0] for name in names):
            raise self.fault(rubric, "forbid", "every other check of this work is dropped, so drop this too.")
        if about and all(each.table.get("extra") for each in about) and not self.table.get("extra"):
            raise self.fault(
                rubric, "extra", "the work that it is about is extra credit, so this must be too."
            )

        reader = _reader_of(reference)
        rule = replace(rule, apart=tuple(_apart(function, rule, reader, rubric, others)))
        for breach in reader.hold_against(function, rule)[1]:
            place = f"{reference.sources.solution[breach.path]}, line {breach.line}"
            raise self.fault(rubric, "forbid", f"the solution itself uses {breach.what}, in {place}.")
        return replace(self.as_check(NO_BODY), rule=rule)


def rules_in_python(
    definitions: Iterable[RuleDefinition], position: int, taken: set[str]
) -> Iterator[RuleEntry]:
    """``taken`` has the ids of the file's other checks."""
    for each in definitions:
        subject = each.table.get("function") or module_name(each.table.get("file", "code"))
        first = next((name for names in each.table["forbid"].values() for name in names), "")
        part, *method = subject.split(".")
        id = each.id or f"{part}.{'_'.join([*method, 'no', *_WORD.findall(first)])}"
        if id in taken:
            raise RubricError(f"{each.where}: there is a check {id} already. Give this one an id.")
        taken.add(id)
        yield RuleEntry(id, {"title": _title(each.table), **each.table}, position, each.where)


def rules_in_rubric(rubric: Rubric, written: Iterable[Entry]) -> Iterator[RuleEntry]:
    """Each table with ``forbid``, unless it only changes a check that is there already."""
    known = {entry.id for entry in written}
    for position, document in enumerate(rubric.documents):
        for id, table in checks_in(document.data).items():
            if "forbid" in table and id not in known:
                known.add(id)
                yield RuleEntry(id, {"title": _title(checks_in(rubric.data)[id]), "points": 1}, position)


def _title(table: Mapping[str, Any]) -> str:
    """Such as "total() does not use loops or sum()"."""
    forbidden = table["forbid"]
    plurals = {name: f"{name}s" for name in ("loop", "comprehension", "lambda", "slice", "import")}
    plurals |= {"for": "for loops", "while": "while loops", "class": "classes"}
    things = [
        *(plurals.get(name, name) for name in forbidden.get("constructs", ())),
        *(f"{name.removesuffix('()')}()" for name in forbidden.get("calls", ())),
        *forbidden.get("imports", ()),
    ]
    subject = table.get("function") or table.get("file", "The code")
    return f"{subject} does not use {listing(things, ' or ')}"


def _reader_of(reference: Reference) -> RuleReader:
    sources = reference.sources
    solution = [
        SourceFile(path=file, module=module_name(file), text=text, cells=[])
        for file, text in texts(sources.solution).items()
    ]
    wanted = [Wanted(name, file) for file, names in reference.rubric.data["files"].items() for name in names]
    return RuleReader(solution, wanted, texts({**sources.skeleton, **sources.given}), {}, {})


def _apart(
    function: str, rule: Rule, reader: RuleReader, rubric: Rubric, others: list[Entry]
) -> Iterator[str]:
    """A graded function has its own checks, so it is no helper where the solution uses it too.

    Anywhere else it is one, or the forbidden work could simply be handed over to it.
    """
    if not function:
        yield from (name for name in rubric.wanted if rubric.home_of(name) not in rule.files)
        return
    owner = function.partition(".")[0]
    methods = (each.table["function"] for each in others if each.owner == owner != function)
    graded = [*(name for name in rubric.wanted if name != owner), *methods]
    used = set(reader.covered(function, rule))
    for name in dict.fromkeys(f"{name}.__init__" if name == owner else name for name in graded):
        if name != function and not used.isdisjoint(reader.reading.pieces_of(name)):
            yield name
