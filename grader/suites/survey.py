"""Deciding which of a course's tests are checks. Every other one is named, with the reason."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric
from grader.assignment.sources import Sources, texts
from grader.errors import RubricError
from grader.model.module_names import is_script
from grader.source.names import mentioned_names
from grader.suites.discovery import files_with_tests
from grader.suites.doctests import Doctests, code_of, transcript
from grader.suites.files import files_for_tests
from grader.suites.gradescope import usual_visibility
from grader.suites.judged_function import GradedFunctions
from grader.suites.settings import read_settings
from grader.suites.surveyor import FoundTest, Surveyor, surveying
from grader.suites.uncollected import tests_in_solution, uncollected_tests


@dataclass(frozen=True)
class Suite:
    tests: list[FoundTest] = field(default_factory=list)
    """Each with how it went on the reference, in the order that students should take them."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The reason for each test, subtest or file that does not count."""


def collect_suite(rubric: Rubric, sources: Sources) -> Suite:
    paths, settings = files_for_tests(rubric), read_settings(*rubric.references)
    files = files_with_tests(paths, settings)
    doctests = Doctests(rubric, sources, paths, settings)
    left_out = {file: why for file, why in files.items() if why} | dict(
        tests_in_solution(texts(sources.solution))
    )
    if all(files.values()) and not doctests.asked_for:
        return Suite([], left_out | doctests.left_out(()))

    with surveying(rubric, sources, paths, settings) as surveyor:
        collector = _Collector(surveyor, doctests, left_out)
        for file in (file for file, why in files.items() if not why):
            collector.add_file(file)
        for docstring in doctests.asked_for:
            collector.add_docstring(docstring.name)
        python = [(file, surveyor.texts[file]) for file in collector.listed_whole if file in surveyor.texts]
        uncollected = dict(uncollected_tests(python, [*collector.tests, *left_out], settings))
        tests = _with_constructors(_beside_the_others([*collector.tried()]), surveyor.graded)
    left_out |= uncollected | doctests.left_out(collector.tests)
    # Students are told to fix the first failure, and unittest's own order is alphabetical.
    tests.sort(key=lambda test: (test.marks.place, surveyor.graded.place_of(test.function)))
    tests = _as_gradescope_would(tests, usual_visibility(surveyor.texts.values()))
    return Suite(tests, dict(sorted(left_out.items())))


class _Collector:
    def __init__(self, surveyor: Surveyor, doctests: Doctests, left_out: dict[str, str]) -> None:
        self._surveyor, self._doctests, self._left_out = surveyor, doctests, left_out
        self.tests: dict[str, FoundTest] = {}
        """By name, since a test that is found in two ways counts once."""
        self.listed_whole: list[str] = []

    def add_file(self, file: str) -> None:
        if _only_runs_tests(self._surveyor.texts.get(file, "")):
            return
        listing = self._surveyor.listing(file, self._doctests.text_files)
        # A file that another imports is one of its helpers, whatever its name.
        for helper in self._surveyor.needed_by(file):
            self._left_out.pop(helper, None)
        self._left_out |= listing.left_out
        self.listed_whole += [] if file in listing.left_out else [file]
        tests = listing.tests
        for other in dict.fromkeys(name.partition("::")[0] for name in listing.elsewhere):
            if other in self._surveyor.texts:
                self._left_out.pop(other, None)
                tests += (
                    each for each in self._surveyor.listing(other, {}).tests if each.name in listing.elsewhere
                )
        for test in tests:
            if test.marks.leaderboard_column:
                self._left_out[test.name] = (
                    "it is for Gradescope's leaderboard, and earns no points there either"
                )
            elif docstring := self._doctests.called(test.doctest):
                self.add_docstring(docstring.name, test.name)
            elif test.doctest and not file.endswith(".py"):
                name, source = f"{file}::doctest", transcript(read_text(test.path))
                self.tests[name] = replace(test, name=name, runs_as=test.name, source=source)
            else:
                self.tests.setdefault(test.name, test)

    def add_docstring(self, name: str, runs_as: str = "") -> None:
        docstring = self._doctests.usable[name]
        [file] = docstring.text_file
        test = FoundTest(
            name,
            self._doctests.paths[docstring.file],
            source=docstring.examples,
            doctest=docstring.dotted_name,
            is_in_skeleton=self._doctests.is_in_skeleton(docstring),
            runs_as=runs_as or f"{file}::{file}",
        )
        self.tests.setdefault(name, test)

    def tried(self) -> Iterator[FoundTest]:
        for test in self.tests.values():
            test = (
                self._tried_doctest(test)
                if test.doctest
                else self._surveyor.tried(test, self._doctests.text_files)
            )
            if test.left_out:
                self._left_out[test.name] = test.left_out
                continue
            for values, why in test.skipped_parts:
                self._left_out[f"{test.name}, its subtest ({values})"] = f"it is skipped: {why}".removesuffix(
                    ": "
                )
            yield test

    def _tried_doctest(self, test: FoundTest) -> FoundTest:
        graded, docstring = self._surveyor.graded, self._doctests.usable.get(test.name)
        if docstring is None:  # It is a text file, or is made by load_tests.
            file = test.node.partition("::")[0]
            return self._surveyor.tried(test, {} if file.endswith(".py") else {file: read_text(test.path)})
        test = self._surveyor.tried(test, docstring.text_file)
        # A class's own docstring is about all of it, and not its constructor.
        owner = ".".join(docstring.owner).removesuffix(".__init__")
        if owner in test.effects and (len(docstring.owner) > 1 or not graded.is_constructor(owner)):
            return replace(test, function=owner)
        if (
            test.effects
            or test.problem
            or test.left_out
            or test.function == test.value
            or is_script(test.function)
        ):
            return test
        if reached := graded.reached_by(mentioned_names(code_of(test.source))):
            return replace(test, function=graded.judged_by(test.name, reached))
        return replace(test, left_out="its examples call nothing that students write")


def _only_runs_tests(text: str) -> bool:
    """Gradescope's run_tests.py may have no main block, and would then run all the others."""
    return "JSONTestRunner" in text and "def test" not in text


def _beside_the_others(tests: list[FoundTest]) -> list[FoundTest]:
    """A test that calls nothing, such as one that looks for a file, must still belong to some function.

    Unless it names one, that is the one that most tests judge. Right work may lack a helper that none does.
    """
    judged = Counter(test.function for test in tests if test.effects)
    placed = []
    for test in tests:
        names_it = test.function.rpartition(".")[2].lower() in f"{test.name} {test.source}".lower()
        is_placed = test.effects or test.doctest or is_script(test.function) or names_it or not judged
        placed.append(test if is_placed else replace(test, function=judged.most_common(1)[0][0]))
    return placed


def _with_constructors(tests: list[FoundTest], graded: GradedFunctions) -> list[FoundTest]:
    """A constructor that no test judges would cost every test of its class, so it takes a property's."""
    for at, test in enumerate(tests):
        judged = [each.function for each in tests]
        made = graded.only_made(test.effects)
        if made and made not in judged and judged.count(test.function) > 1:
            tests[at] = replace(test, function=made)
    return tests


def _as_gradescope_would(tests: list[FoundTest], visibility: str) -> list[FoundTest]:
    """Once any test has a weight, one without is worth nothing."""
    is_weighted = any(test.marks.weight is not None for test in tests)
    marked = []
    for test in tests:
        weight = 0 if test.marks.weight is None and is_weighted and not test.doctest else test.marks.weight
        if weight is not None and not (isinstance(weight, (int, float)) and 0 <= weight < math.inf):
            name = test.name.partition("::")[2]
            raise RubricError(
                f"{test.path}: the weight of {name} must be a number from 0 up, and not {weight!r}."
            )
        usual = "" if test.doctest else visibility
        marks = replace(test.marks, weight=weight, visibility=test.marks.visibility or usual)
        marked.append(replace(test, marks=marks))
    return marked
