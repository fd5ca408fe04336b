"""Starting an assignment from an instructor's own solution, and from its tests if it has any."""

import ast
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from pathlib import Path

from grader.assignment.rubric import load_rubric
from grader.authoring.first_drafts import checks_text, readme_text, rubric_text
from grader.authoring.new import free_places, write_all_or_none
from grader.authoring.programs import without_program
from grader.authoring.skeleton import Skeletons
from grader.authoring.solution_folder import SolutionFolder, read_solution_folder
from grader.errors import RubricError, UsageError
from grader.grading.compiling import suite_of
from grader.grading.planning import sources_of
from grader.intake.names import listed
from grader.model.module_names import owner_of, top_name
from grader.suites.doctests import docstrings_in
from grader.suites.judged_function import GradedFunctions
from grader.suites.survey import Suite
from grader.suites.surveyor import FoundTest

_ALONE = "Each test must pass when it is run alone, with no network, and no process but the solution."
_SKIPPING = "Mend the example, or put # doctest: +SKIP after it."


def assignment_from(
    source: Path, name: str, root: Path, given: Iterable[Path] = ()
) -> tuple[list[Path], list[str]]:
    """Write all of it or none of it, never over anything. Gives the files' paths, and what to do next."""
    rubric, reference, template = free_places(name, root)
    folder = read_solution_folder(source, given)
    skeletons = _skeletons_of(folder)
    skeleton = {file: skeletons.text_of(file) for file in folder.solution}
    graded, namesakes = _graded_once(folder, skeletons)
    if not any("raise NotImplementedError" in text for text in skeleton.values()):
        raise UsageError(f"{source} leaves students nothing to write: no public function in it has a body.")

    texts = {reference / path: text for path, text in {**folder.solution, **folder.tests}.items()}
    texts |= {template / path: text for path, text in {**skeleton, **folder.given}.items()}
    files = {rubric: rubric_text(name, folder, graded, []).encode()}
    files |= {path: text.encode() for path, text in texts.items()}
    files |= {reference / path: data for path, data in {**folder.data, **folder.test_data}.items()}
    files |= {template / path: data for path, data in folder.given_data.items()}

    def tried() -> Suite:
        return _tried({path.relative_to(root): data for path, data in files.items()}, name, source, folder)

    suite = tried()
    # Beside other tests, examples count only if the course's own run counts them.
    if with_doctests := not suite.tests and bool(docstrings_in(folder.solution)):
        files[rubric] = rubric_text(name, folder, graded, [], with_doctests).encode()
        suite = tried()
    tests = suite.tests
    # Only running the tests shows which of them are about a constant or a class, and call no function.
    if values := {test.value for test in tests if test.value and not test.doctest}:
        skeletons = _skeletons_of(folder, values)
        skeleton = {file: skeletons.text_of(file) for file in folder.solution}
        graded, namesakes = _graded_once(folder, skeletons)
        files |= {template / path: text.encode() for path, text in skeleton.items()}
        tests = [replace(test, function=test.value) if test.value in values else test for test in tests]
    left_out = [f"{test}: {why}" for test, why in suite.left_out.items()]
    if folder.test_files and not tests:
        reasons = f" Left out: {'; '.join(left_out[:3])}." if left_out else ""
        raise UsageError(f"pytest finds no test to run in {listed(folder.test_files)}.{reasons}")
    _refuse_doubtful_modules(folder, skeleton, graded, tests)
    files[rubric] = rubric_text(name, folder, graded, tests, with_doctests).encode()
    files[template / "README.md"] = readme_text(name, skeleton, graded, folder.programs, bool(tests)).encode()
    if not tests:
        files[reference / "checks.py"] = checks_text(folder.solution, folder.programs).encode()
    paths = write_all_or_none(files, reference, template)
    advice = _cautions(folder, skeletons, values)
    if namesakes:
        advice.append(
            f"A name can be graded in only one file. So a fault in {listed(namesakes, 8)} costs every test "
            "that uses it, and not only its own. Rename it to avoid that."
        )
    if left_out:
        advice += ["Left out:", *(f"  {line}" for line in left_out)]
    if tests:
        stubs = GradedFunctions(
            folder.solution,
            skeleton,
            [*(each for names in graded.values() for each in names), *folder.programs],
        )
        if unjudged := [each for each in stubs.names if each not in {test.function for test in tests}]:
            advice.append(
                f"No test judges {listed(unjudged, 12)}. A fault there costs the tests that use it. "
                f"If a test is about one of these, set its function in {rubric}."
            )
        advice += _about_points(tests, rubric)
    else:
        advice.append(f"There are no tests, so fill in the cases of each check in {reference / 'checks.py'}.")
    advice.append(f"Read {template} as a student would. Then run: grader verify {name}")
    return paths, advice


def _skeletons_of(folder: SolutionFolder, judged_values: Collection[str] = ()) -> Skeletons:
    programs = {
        file: without_program(folder.solution[file], is_used) for file, is_used in folder.programs.items()
    }
    withheld = {*map(top_name, (*folder.tests, *folder.left_out))}
    return Skeletons(folder.solution | programs, _taken_by_tests(folder), withheld, judged_values)


def _about_points(tests: list[FoundTest], rubric: Path) -> Iterator[str]:
    def names(some: Iterable[FoundTest]) -> str:
        return listed((test.name.partition("::")[2] for test in some), 8)

    count = "1 test is a check" if len(tests) == 1 else f"{len(tests)} tests are checks"
    if all(test.marks.weight is None for test in tests):
        yield f"{count} of 1 point. Set points, and hide tests, in {rubric}."
    else:
        total = sum(1 if test.marks.weight is None else test.marks.weight for test in tests)
        yield f"{count}, worth {round(total, 4):g} by their weights. Points in {rubric} win over those."
    if worthless := names(test for test in tests if test.marks.weight == 0):
        yield f"Worth nothing, as on Gradescope: {worthless}."
    if hidden := names(test for test in tests if test.marks.is_hidden):
        yield f"Hidden from students: {hidden}."
    if short := names(test for test in tests if test.share < 1):
        yield f"The solution itself gets less than full marks from set_score in {short}. Mend or drop that."


def _graded_once(folder: SolutionFolder, skeletons: Skeletons) -> tuple[dict[str, list[str]], list[str]]:
    """Each name under the first file that has it, and the definitions that are left over."""
    # The main() of a program is only a place to start, unless something else uses it.
    defined = {
        file: skeletons.graded_in(file) if folder.programs.get(file, True) else [] for file in folder.solution
    }
    homes = {name: file for file, names in reversed([*defined.items()]) for name in names}
    graded = {file: [name for name in names if homes[name] == file] for file, names in defined.items()}
    others = [f"{name} in {file}" for file, names in defined.items() for name in names if homes[name] != file]
    return graded, others


def _refuse_doubtful_modules(
    folder: SolutionFolder,
    skeleton: Mapping[str, str],
    graded: Mapping[str, list[str]],
    tests: list[FoundTest],
) -> None:
    """A module that the tests use and never judge may be theirs. A skeleton would give its constants away,
    and as a helper of a visible test it would give its functions away."""
    judged = {owner_of(test.function) for test in tests}
    for file in folder.only_tests_import:
        has_constants = any(
            isinstance(node, (ast.Assign, ast.AnnAssign)) for node in ast.parse(skeleton[file]).body
        )
        if has_constants and judged.isdisjoint([file, *graded[file]]):
            raise UsageError(
                f"{folder.origins[file]} may hold answers: only tests import it, and none judges a function "
                "in it. If it serves the tests, move it and them into a folder called tests. If students "
                "write it, add a test of one of its functions. If they get it as it is, name it with "
                "--given. Nothing was written."
            )


def _taken_by_tests(folder: SolutionFolder) -> set[str]:
    """The names that the tests import, read as an attribute, or give as a string to be patched."""
    names: set[str] = set()
    for node in (node for text in folder.tests.values() for node in ast.walk(ast.parse(text))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.update(re.findall(r"(?:^|\.)(_\w+)$", node.value))
        elif isinstance(node, (ast.alias, ast.Attribute)):
            names.add(node.name if isinstance(node, ast.alias) else node.attr)
    return names


def _tried(files: Mapping[Path, bytes], name: str, source: Path, folder: SolutionFolder) -> Suite:
    """Load the solution and run its tests, on a temporary copy of the assignment."""
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        rubric, reference, template = free_places(name, root)
        write_all_or_none({root / path: data for path, data in files.items()}, reference, template)
        try:
            drafted = load_rubric(rubric)
            suite = suite_of(drafted, sources_of(drafted))
        except RubricError as error:
            # The instructor knows these files by where they came from.
            message = re.sub(
                re.escape(str(root)) + r".(?:reference|student_template).[\w-]+(?:[/\\]([\w/\\]+\.py))?",
                lambda found: str(folder.origins.get(Path(found[1] or "").as_posix(), source)),
                str(error),
            )
            raise UsageError(message) from None
    if failing := [test for test in suite.tests if test.problem]:
        first, others = failing[0], [test.name.partition("::")[2] for test in failing[1:]]
        also = (
            f" So does {listed(others)}."
            if len(others) == 1
            else f" So do {listed(others)}."
            if others
            else ""
        )
        raise UsageError(
            f"{source / first.name} fails on the solution: {first.problem.removesuffix('.')}.{also} "
            f"{_SKIPPING if first.doctest else _ALONE} Nothing was written."
        )
    return suite


def _cautions(folder: SolutionFolder, skeletons: Skeletons, judged_values: Set[str]) -> list[str]:
    cautions, left_out = [], skeletons.left_out - judged_values
    if folder.programs:
        cautions.append(
            f"Graded as a program: {listed(folder.programs, 20)}. Say in README.md what it must do."
        )
    if judged_values:
        names = listed(sorted(judged_values), 12)
        cautions.append(
            f"A test judges {names}, so the skeleton leaves that to students. Describe it in README.md."
        )
    if (
        len(
            files := [
                file for file in folder.solution if skeletons.graded_in(file) or file in folder.programs
            ]
        )
        > 1
    ):
        cautions.append(f"Students write {listed(files, 20)}. Use --given for any that they do not.")
    if folder.given:
        cautions.append(f"Students get {listed(folder.given_entries, 20)} in full.")
    if skeletons.emptied_guards:
        cautions.append(
            f"The main guard of {listed(skeletons.emptied_guards)} does more than call the solution, so it "
            "is empty in the skeleton. If students need its code, copy it in."
        )
    if folder.left_out:
        cautions.append(f"Not copied: {listed(folder.left_out, 8)}.")
    if folder.data:
        cautions.append(f"Students get {listed(folder.data, 8)} as data.")
    if public := sorted(name for name in left_out if name[0].isupper()):
        cautions.append(f"The skeleton lacks {listed(public, 12)}, which the solution's own code works out.")
    if needed := sorted(left_out & _taken_by_tests(folder)):
        cautions.append(
            f"The tests mention {listed(needed, 12)}, so tell students in README.md what to define."
        )
    return cautions
