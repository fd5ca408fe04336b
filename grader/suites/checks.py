"""Making a check of each pytest or unittest test: its id, its title and its body."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from grader.assignment.check_table import Entry
from grader.assignment.reference import Reference
from grader.assignment.rubric import checks_in
from grader.cache import digest
from grader.errors import RubricError
from grader.model.messages import NOTHING, RAISED
from grader.model.plan import Body, Check, Limits, Question
from grader.model.text import one_line
from grader.suites import DOCSTRING_SUFFIX
from grader.suites.doctests import as_code
from grader.suites.passes_test import OLDEST_PYTEST, PassesTest
from grader.suites.surveyor import FoundTest, body_for

# For starting pytest and collecting the test, so that pytest-timeout stops a test before the sandbox does.
SPARE_SECONDS = 1

_MOST_SHOWN = 25  # lines
_MOST_CASE = 40  # characters
# What came to pytest after the oldest version that the self-check takes.
_NEWER = {
    "RaisesGroup": "8.4",
    "RaisesExc": "8.4",
    "capteesys": "8.4",
    "HIDDEN_PARAM": "8.4",
    "subtests": "9.0",
}


@dataclass
class SuiteEntry(Entry):
    test: FoundTest

    runs_when_dropped = False  # it would take its source into the self-check
    own_keys = frozenset({"seconds"})

    @property
    def files(self) -> Collection[str]:
        paths = (module.replace(".", "/") for module in self.test.modules)
        return [path + ending for path in paths for ending in (".py", "/__init__.py")]

    def validate_function(self, reference: Reference) -> None:
        """A test may also judge a file that is no program, for a function in it that has no graded name."""
        if self.owner not in reference.rubric.data["files"]:
            super().validate_function(reference)

    def compile(self, reference: Reference, entries: Mapping[str, Entry]) -> Check:
        rubric, test = reference.rubric, self.test
        if test.problem:
            name = test.name.partition("::")[2]
            raise RubricError(one_line(f"{test.path}: {name} fails on the solution: {test.problem}", 600))
        tests = [each for each in entries.values() if isinstance(each, SuiteEntry)]
        seconds = rubric.data.get("limits", {}).get("cpu_seconds", Limits.cpu_seconds)
        check = self.as_check(_body(test, self.table, [each.test for each in tests], seconds))
        if test.marks.weight is not None:
            check = replace(check, keeps_own_score=True, shows_faults=bool(check.points) and test.share == 1)
        if not check.hidden:
            return check
        shown = (each for each in tests if not each.table.get("hidden"))
        if other := next((each.id for each in shown if _gives_away(each.test, test)), None):
            problem = f"{other} has the same source and would give it away. Hide both, or make two tests."
            raise rubric.fault([*self.key, "hidden"], problem)
        if test.doctest and test.is_in_skeleton:
            raise rubric.fault(
                [*self.key, "hidden"], "the skeleton shows its examples. Take them out of that."
            )
        if "[" not in test.name:
            return check
        family = [each for each in tests if _family_of(each.test) == _family_of(test)]
        # Students see a hidden check's id and title, so its parameters give way to a number.
        number = [each.id for each in family].index(self.id) + 1
        title = checks_in(rubric.data).get(self.id, {}).get("title") or _title_of(test, number)
        title = check.title if test.marks.is_unseen else title
        return replace(check, id=f"{self.id.partition('[')[0]}[{number}]", title=title)


def suite_entries(tests: Sequence[FoundTest]) -> Iterator[SuiteEntry]:
    unseen = 0
    for id, test in with_ids(tests):
        marks, title = test.marks, _title_of(test)
        if marks.is_unseen:
            # Its author did not expect students to read the docstring, which may well give the case.
            unseen += 1
            title = f"{marks.number}) Hidden test" if marks.number else f"Hidden test {unseen}"
        points = 1 if marks.weight is None else round(marks.weight, 4)
        table = {"title": title, "points": points, "function": test.function}
        yield SuiteEntry(id, table | ({"hidden": True} if marks.is_hidden else {}), test)


def with_ids(tests: Sequence[FoundTest]) -> Iterator[tuple[str, FoundTest]]:
    """``test_board.py::TestWinner::test_row[X]`` is ``board.Winner_row[X]``. No other test affects that."""
    seen: Counter[str] = Counter()
    for test in tests:
        *names, case = _parts(test)
        if len(case) > _MOST_CASE:
            case = f"{case[: _MOST_CASE - 8]}~{digest([case])[:6]}]"
        part = test.path.parent.name if test.path.stem == "__init__" else _bare(test.path.stem)
        id = f"{part.replace('.', '_')}.{'_'.join(map(_bare, names))}{case}"
        seen[id] += 1
        yield id if seen[id] == 1 else f"{id}-{seen[id]}", test


def _title_of(test: FoundTest, case_number: int | None = None) -> str:
    """With a ``case_number``, that stands for the parameters, which may hold an answer."""
    *names, case = _parts(test)
    if test.doctest:
        return f"The examples of {'.'.join(names[:-1])}" if names[1:] else f"The examples in {test.doctest}"
    spoken = ": ".join(_bare(name).replace("_", " ") for name in names)
    case = f"[case {case_number}]" if case and case_number else one_line(case, _MOST_CASE + 20)
    number = test.marks.number and f"{test.marks.number})"
    return " ".join(
        filter(None, [number, test.docstring.partition("\n")[0].removesuffix(".") or spoken, case])
    )


def _family_of(test: FoundTest) -> str:
    """The same for the instances of one parametrized test."""
    return test.name.partition("[")[0]


def _gives_away(shown: FoundTest, hidden: FoundTest) -> bool:
    if hidden.doctest + DOCSTRING_SUFFIX in shown.files or _family_of(hidden) in shown.companions:
        return True
    # That function holds the data of all the tests that it makes.
    are_loaded = all("::load_tests::" in each.name for each in (shown, hidden))
    return are_loaded and shown.path == hidden.path


def _body(
    test: FoundTest, table: Mapping[str, Any], every: Sequence[FoundTest], usual_seconds: float
) -> Body:
    function, seconds = table["function"], table.get("seconds", test.limit)
    arguments: dict[str, Any] = {
        "test": test.node,
        "files": dict(test.files),
        "modules": dict(test.modules),
        "options": [*test.options],
        "may_skip": len(test.skipped_parts),
        "has_wildcard": test.has_wildcard,
        "values": dict(test.values),
        "handed_out": dict(test.handed_out),
        "function": function,
        "seconds": seconds or usual_seconds,
        "may_be_unwritten": "NotImplementedError" in test.source,
        "procedure": all(each.effects.get(function) in (None, NOTHING, RAISED) for each in every),
    }
    lines = textwrap.dedent(test.source).rstrip().split("\n")
    # The decorators hold the cases of the other instances.
    lines = lines[next((at for at, line in enumerate(lines) if re.match("(async )?def ", line)), 0) :]
    shown = [f"# {test.name}", *(f"# with {each}" for each in test.parameters), *lines[:_MOST_SHOWN]]
    if len(lines) > _MOST_SHOWN:
        shown.append("    ...")
    question = Question(arguments, "\n".join(shown), test.effects.get(function, ""))
    if test.doctest:
        question = replace(
            question, call=as_code(test.source, _MOST_SHOWN) or question.call, words="what the examples show"
        )
    oldest = max(
        (version for name, version in _NEWER.items() if name in test.mentions), default=OLDEST_PYTEST
    )
    calls_nothing = not test.effects and function == test.function and function not in test.values
    body = body_for("run_test", PassesTest.path(), question)
    return replace(
        body,
        options=PassesTest(test.name, oldest, calls_nothing).options(),
        advice=table.get("advice", ""),
        seconds=seconds,
        spare_seconds=SPARE_SECONDS,
    )


def _parts(test: FoundTest) -> list[str]:
    """Its classes, its own name, and its parameters in their brackets."""
    name, bracket, case = test.name.partition("::")[2].removeprefix("load_tests::").partition("[")
    return [*name.split("::"), bracket + case]


def _bare(name: str) -> str:
    return re.sub(r"^[Tt]ests?_|^[Tt]est(?=[A-Z0-9])|(_test|Test|TestCase)s?$", "", name) or name
