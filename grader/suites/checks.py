"""Making a check of each pytest or unittest test: its id, its title and its route."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.assignment.cache import digest
from grader.model.messages import NOTHING, RAISED
from grader.model.plan import Question, Route
from grader.model.text import one_line
from grader.suites.passes_test import PassesTest
from grader.suites.survey import FoundTest, route_for

# For starting pytest and collecting the test, so that pytest-timeout stops a test before the sandbox does.
SPARE_SECONDS = 1

_MOST_SHOWN = 25  # lines
_MOST_CASE = 40  # characters


def with_ids(tests: Sequence[FoundTest]) -> Iterator[tuple[str, FoundTest]]:
    """``test_board.py::TestWinner::test_row[X]`` is ``board.Winner_row[X]``. No other test affects that."""
    seen: Counter[str] = Counter()
    for test in tests:
        *names, case = _parts(test)
        if len(case) > _MOST_CASE:
            case = f"{case[: _MOST_CASE - 8]}~{digest([case])[:6]}]"
        id = f"{_bare(test.path.stem).replace('.', '_')}.{'_'.join(map(_bare, names))}{case}"
        seen[id] += 1
        yield id if seen[id] == 1 else f"{id}-{seen[id]}", test


def title_of(test: FoundTest, case_number: int | None = None) -> str:
    """With a ``case_number``, that stands for the parameters, which may hold an answer."""
    *names, case = _parts(test)
    spoken = ": ".join(_bare(name).replace("_", " ") for name in names)
    case = f"[case {case_number}]" if case and case_number else one_line(case, _MOST_CASE + 20)
    return " ".join(filter(None, [test.docstring.partition("\n")[0].removesuffix(".") or spoken, case]))


def family_of(test: FoundTest) -> str:
    """The same for the instances of one parametrized test."""
    return test.name.partition("[")[0]


def compile_test(
    test: FoundTest, table: Mapping[str, Any], every: Sequence[FoundTest], usual_seconds: float
) -> Route:
    function, seconds = table["function"], table.get("seconds", test.limit)
    arguments: dict[str, Any] = {
        "test": test.name,
        "files": dict(test.files),
        "modules": dict(test.modules),
        "function": function,
        "seconds": seconds or usual_seconds,
        "may_be_unwritten": "NotImplementedError" in test.source,
        "procedure": all(each.effects.get(function) in (None, NOTHING, RAISED) for each in every),
    }
    lines = textwrap.dedent(test.source).rstrip().split("\n")
    # The decorators hold the cases of the other instances.
    lines = lines[next((at for at, line in enumerate(lines) if re.match("(async )?def ", line)), 0) :]
    shown = [f"# {test.name}", *(f"# with {each}" for each in test.parameters), *lines[:_MOST_SHOWN]]
    shown += ["    ..."] * (len(lines) > _MOST_SHOWN)
    question = Question(arguments, "\n".join(shown), test.effects.get(function, ""))
    route = route_for("run_test", PassesTest.path(), question)
    return replace(
        route, options=PassesTest(test.name).options(), seconds=seconds, spare_seconds=SPARE_SECONDS
    )


def _parts(test: FoundTest) -> list[str]:
    """Its classes, its own name, and its parameters in their brackets."""
    name, bracket, case = test.name.partition("::")[2].partition("[")
    return [*name.split("::"), bracket + case]


def _bare(name: str) -> str:
    return re.sub(r"^[Tt]ests?_|^[Tt]est(?=[A-Z0-9])|(_test|Test|TestCase)s?$", "", name) or name
