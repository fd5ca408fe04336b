"""Listing a file's tests and running each on the reference, in confined children just as for a student."""

import ast
import binascii
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Any

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric, checks_in
from grader.assignment.sources import Sources, texts
from grader.compare.equal import Equal
from grader.errors import RubricError
from grader.judge.examination import Examination
from grader.judge.session import FRESH
from grader.judge.stand_ins import as_submission
from grader.model.domain import InJudge
from grader.model.module_names import is_package_main, module_name
from grader.model.plan import Body, Check, Limits, Plan, Question
from grader.model.submission import Outline, Wanted
from grader.model.text import one_line
from grader.runner.values import pack, unpack
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox
from grader.source.imports import imported_paths
from grader.source.names import defined_names
from grader.suites import PYTEST_ENTRY
from grader.suites.cutting import Cutter
from grader.suites.doctests import code_of
from grader.suites.gradescope import Marks
from grader.suites.judged_function import GradedFunctions
from grader.suites.settings import Settings
from grader.suites.values import as_handed_out, names_used, values_in

# For one test on the reference, unless the rubric allows a student more.
_SECONDS = 20
_CUT_TOO_SHORT = (
    "it passes in its whole file, but the grader sends a test to students with only the lines that it names, "
    "so that no other test goes along. Name in it what it reaches through getattr, globals() or eval"
)


@dataclass(frozen=True)
class FoundTest:
    name: str
    """As pytest names it: ``test_board.py::TestWinner::test_row[X]``."""
    path: Path
    docstring: str = ""
    source: str = ""
    parameters: Sequence[str] = ()
    """Each as ``name = value``."""
    limit: float | None = None
    """From its ``timeout`` mark."""
    marks: Marks = field(default_factory=Marks)
    doctest: str = ""
    """For a doctest, the name that ``doctest`` gives it."""
    is_in_skeleton: bool = False
    """Whether the skeleton shows the examples of that doctest."""
    runs_as: str = ""
    """What pytest is asked for, where that is not the ``name``."""
    options: Sequence[str] = ()
    """For pytest, from the course's settings."""
    files: Mapping[str, str] = field(default_factory=dict)
    """All that it needs in a child, in base 64."""
    modules: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The solution's modules that it mentions, each with its names, and the path of any that it imports."""
    values: Mapping[str, bool] = field(default_factory=dict)
    """The constants and classes of exceptions that it uses. True for the latter."""
    handed_out: Mapping[str, str] = field(default_factory=dict)
    """The source of all those that the skeleton has."""
    function: str = ""
    value: str = ""
    """The constant or class that it is about, if it calls no function. It judges that if [files] has it."""
    has_wildcard: bool = False
    """Whether the reference itself answers it with an object that equals everything."""
    effects: Mapping[str, str] = field(default_factory=dict)
    """What each graded function that it calls did on the reference."""
    seconds: float = 0
    problem: str = ""
    """Why it fails on the reference."""
    left_out: str = ""
    """Why it is no check, such as that it is skipped on the reference."""
    skipped_parts: Sequence[Sequence[str]] = ()
    """The values of each subtest that is skipped on the reference, and the reason."""
    companions: Sequence[str] = ()
    """The tests that pytest still finds in its ``files``, without their parameters."""
    share: float = 1
    """How much of its points it awards the reference."""
    mentions: frozenset[str] = frozenset()
    """The parameters and attributes in its code, and in that of its fixtures and helpers."""

    @property
    def node(self) -> str:
        return self.runs_as or self.name


@dataclass(frozen=True)
class Listing:
    """What pytest finds in one file."""

    tests: list[FoundTest]
    left_out: Mapping[str, str]
    """The reason for each test that is not run, or for the whole file."""
    elsewhere: list[str]
    """The tests in other files that its ``load_tests`` asks for."""


@contextmanager
def surveying(
    rubric: Rubric, sources: Sources, paths: Mapping[str, Path], settings: Settings
) -> Iterator["Surveyor"]:
    """``paths`` are all that a test may take into a child."""
    with _child(rubric, sources) as exam:
        yield Surveyor(rubric, sources, paths, settings, exam)


def body_for(name: str, comparison: str, question: Question) -> Body:
    """A call of a function in ``grader.suites.child.bodies``, whose arguments are still plain values."""
    packed = {key: pack(value, str) for key, value in question.arguments.items()}
    code = f"from grader.suites.child.bodies import {name}"
    return Body(code, name, comparison, (replace(question, arguments=packed),))


class Surveyor:
    def __init__(
        self,
        rubric: Rubric,
        sources: Sources,
        paths: Mapping[str, Path],
        settings: Settings,
        exam: Examination,
    ) -> None:
        self._paths, self._settings, self._exam, self._wanted = paths, settings, exam, rubric.wanted
        self.texts = {name: read_text(path) for name, path in paths.items() if path.suffix == ".py"}
        self._cutter = Cutter(self.texts, settings)
        self._data = {
            name: _encoded(path.read_bytes()) for name, path in paths.items() if path.suffix != ".py"
        }
        solution, skeleton = texts(sources.solution), texts(sources.skeleton)
        self.graded = GradedFunctions(solution, skeleton, rubric.wanted)
        self._defined = {
            module_name(file): {
                name: path
                for name, path in _top_level_names(file, text).items()
                # A namesake of what is graded in another file is left alone.
                if path or rubric.home_of(name) in (None, file)
            }
            for file, text in solution.items()
            if not is_package_main(file) and rubric.data["files"].get(file) != [file]
        }
        self._namesakes = {
            file: {
                name
                for name, path in _top_level_names(file, text).items()
                if not path and rubric.home_of(name) not in (None, file)
            }
            for file, text in solution.items()
        }
        self._values, self._handed_out = values_in(solution.values()), as_handed_out(skeleton.values())
        if not self.graded.names and self._values.keys().isdisjoint(rubric.wanted):
            raise rubric.fault(["files"], "the skeleton leaves no function for the tests to judge.")

    def needed_by(self, file: str) -> dict[str, str]:
        """A test file, and the Python files that it could need."""
        with self._reading_python():
            if file.endswith(".py"):
                return self._cutter.whole(file)
            return self._with_helpers({file: read_text(self._paths[file])})

    def listing(self, file: str, doctests: Mapping[str, str]) -> Listing:
        """``doctests`` are the text files of the docstrings that a test may run."""
        path, code = self._paths[file], {**self.needed_by(file), **doctests}
        if "load_tests" in code[file]:
            code = {**self.texts, **code}  # it may look for tests in any of them
        staging = self._staging(code, self._data)
        staging["options"] += self._settings.selecting
        listed = self._ask("list_tests", file=file, **staging)
        if "problem" in listed:
            raise RubricError(one_line(f"{path}: pytest cannot collect its tests: {listed['problem']}", 600))
        tests = [FoundTest(path=path, **each | {"marks": Marks(**each["marks"])}) for each in listed["tests"]]
        return Listing(tests, listed["left_out"], listed["elsewhere"])

    def tried(self, test: FoundTest, doctests: Mapping[str, str]) -> FoundTest:
        """With how it goes on the reference. It gets the ``doctests`` only if it may run them."""
        with self._reading_python():
            code = self._cutter.cut(test.node) if test.node.partition("::")[0] in self.texts else {}
            if test.doctest or any("doctest" in text for text in code.values()):
                code = self._with_helpers(doctests) | code

        def run(data: Collection[str], code: Mapping[str, str] = code) -> dict[str, Any]:
            staging = self._staging(code, data)
            return {
                **self._ask("try_test", test=test.node, functions=self.graded.names, **staging),
                **staging,
            }

        report = run(self._data)
        if report.get("left_out"):
            return replace(test, left_out=report["left_out"])
        if report["problem"] and not test.doctest and (file := test.node.partition("::")[0]) in self.texts:
            if not run(self._data, code | self.needed_by(file))["problem"]:
                report["problem"] = _CUT_TOO_SHORT
        elif self._data and not report["problem"]:
            # Other data may belong to a hidden test, so this one takes the least with which it passes.
            named = (name for name in self._data if any(PurePosixPath(name).name in t for t in code.values()))
            least = {*named, *self._data.keys() & report["opened"]}
            folders = {PurePosixPath(name).parent for name in least}
            if (report := run(least))["problem"]:
                report = run([name for name in self._data if PurePosixPath(name).parent in folders])
        keys = ("files", "modules", "options", "effects", "seconds", "problem", "skipped_parts", "share")
        known: dict[str, Any] = {
            key: report[key] for key in (*keys, "has_wildcard", "companions") if key in report
        }
        python = [text if name.endswith(".py") else ast.unparse(code_of(text)) for name, text in code.items()]
        nodes = (node for text in python for node in ast.walk(ast.parse(text)))
        known["mentions"] = frozenset(
            getattr(node, "attr", None) or getattr(node, "arg", "") for node in nodes
        )
        used = names_used(python, self._defined)
        values = [name for name in used if name in self._values]
        known["values"] = {name: isinstance(self._values[name], ast.ClassDef) for name in values}
        known["handed_out"] = self._handed_out
        called = [*report.get("effects", ())]
        if not called and (file := self._file_of_namesake(python)):
            return replace(test, function=file, **known)
        if values and not called:
            about = self.graded.judged_by(
                test.name, [*(name for name in used if name in self.graded.names), *values]
            )
            known["value"] = about if about in values else ""
            called = [about] if about in self._wanted else []
        return replace(test, function=self.graded.judged_by(test.name, called), **known)

    def _file_of_namesake(self, python: list[str]) -> str:
        """A test of a function whose name is graded in another file judges its own file in place of it."""
        files = self._namesakes.items()
        return next((file for file, names in files if names_used(python, {module_name(file): names})), "")

    def _with_helpers(self, doctests: Mapping[str, str]) -> dict[str, str]:
        examples = [statement for text in doctests.values() for statement in code_of(text).body]
        return self._cutter.for_doctest(next(iter(doctests), ""), ast.Module(examples, [])) | dict(doctests)

    @contextmanager
    def _reading_python(self) -> Iterator[None]:
        try:
            yield
        except SyntaxError as error:
            where = self._paths.get(error.filename or "", error.filename)
            raise RubricError(f"{where}, line {error.lineno}: SyntaxError: {error.msg}") from None

    def _staging(self, code: Mapping[str, str], data: Collection[str]) -> dict[str, Any]:
        files = {name: _encoded(_without_coding(text).encode()) for name, text in code.items()}
        words = {word for text in code.values() for word in re.findall(r"\w+", text)}
        folders = {folder for name in code for folder in name.split("/")[:-1]}  # for relative imports
        # A name that the skeleton lacks may give the solution away, so it goes only to a test that uses it.
        modules = {
            module: {name: path for name, path in names.items() if name in words or name in self._wanted}
            for module, names in self._defined.items()
            if {module.partition(".")[0], module.rpartition(".")[2]} <= words | folders
        }
        conftests = "".join(text for name, text in code.items() if name.endswith("conftest.py"))
        return {
            "files": {name: self._data[name] for name in sorted(data)} | files,
            "modules": modules,
            "options": self._settings.arguments(conftests),
        }

    def _ask(self, name: str, **arguments: Any) -> Any:
        """In a fresh child, so that no test can rely on another."""
        body = body_for(name, Equal.path(), Question(arguments, ""))
        check = Check("", "", "", Decimal(0), "", body)
        answer = self._exam.ask(check, body, body.questions, watch=FRESH).answers[0]
        return {"problem": f"it {answer.accident.sentence}"} if answer.accident else unpack(answer.value, str)


@contextmanager
def _child(rubric: Rubric, sources: Sources) -> Iterator[Examination]:
    limits = rubric.data.get("limits", {})
    allowed = [
        limits.get("cpu_seconds", 0),
        *(each.get("seconds", 0) for each in checks_in(rubric.data).values()),
    ]
    seconds = max(_SECONDS, *allowed)
    values = values_in(texts(sources.solution).values())
    files = rubric.data["files"].items()
    wanted = (Wanted(name, file, is_value=name in values) for file, names in files for name in names)
    plan = Plan(
        rubric.name,
        rubric.name,
        Outline(tuple(wanted), {}),
        checks=(),
        given={file: text for file, text in texts(sources.given).items() if file not in sources.built_in},
        probes=texts(sources.probes),
        units={},
        limits=Limits(
            seconds,
            seconds,
            limits.get("memory_mb", Limits.memory_mb),
            total_seconds=86_400,
            move_seconds=limits.get("move_seconds"),
        ),
        reference=texts(sources.solution),
        data=sources.encoded_data,
        needs_pytest=True,
    )
    is_plain = os.environ.get("GRADER_CONFINEMENT") == Confinement.PLAIN.value
    confinement = Confinement.PLAIN if is_plain else Confinement.AUTO
    # This is the author's own code. Which tests count must not depend on the sandbox that will grade.
    with (
        Sandbox(confinement, entry=PYTEST_ENTRY, always_native=True) as sandbox,
        Examination(sandbox, plan, InJudge(), as_submission(plan, {})) as exam,
    ):
        yield exam


def _top_level_names(file: str, text: str) -> dict[str, str]:
    """Each with its path, if it is imported."""
    body, package = ast.parse(text).body, ".".join(PurePosixPath(file).parent.parts)
    return dict(imported_paths(body, package)) | {name: "" for node in body for name in defined_names(node)}


def _without_coding(text: str) -> str:
    """A comment in the first two lines may name an encoding, and the child gets the file in UTF-8."""
    first = text.split("\n", 2)
    return "\n".join("" if at < 2 and line.startswith("#") else line for at, line in enumerate(first))


def _encoded(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()
