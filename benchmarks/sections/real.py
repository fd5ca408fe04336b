"""Real students' public work, beside a pytest process for each. None of that work is kept in the project.

The folder that ``--real`` names has ``refactory``, which is the ``data`` of the Refactory data set (Hu and
others, ASE 2019), and ``tictactoe``, with a folder for each solution of ``tictactoe-functions``.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks import ours
from benchmarks.bench import Bench, Trial
from benchmarks.figures import Row, share
from benchmarks.processes import run, timed
from benchmarks.sections.grades import SUITES

QUESTIONS = (3, 4)
"""Those with six tests."""
RIGHT, WRONG = 100, 50
# Real work may loop for ever, so pytest gets about our limits of time and memory.
_PYTEST = ("prlimit", f"--as={1 << 30}", sys.executable, "-B", "-m", "pytest", "-q", "--tb=line")
_OPTIONS = ("--disable-plugin-autoload", "-p", "no:cacheprovider", "-p", "pytest_timeout", "--timeout=2")


def real(bench: Bench) -> Iterator[Row]:
    if bench.real is None:
        bench.notes.append("Real work was left out, since `--real` named no folder.")
        return
    for number in QUESTIONS:
        question = bench.real / "refactory" / f"question_{number}"
        rubric, tests = _assignment(question, bench.new_folder("course"))
        right, wrong = _sample(question / "code/correct", RIGHT), _sample(question / "code/wrong", WRONG)
        for sort, programs, target in (("right", right, 1 / 2), ("a third wrong", right + wrong, 1)):
            source = _class_of(programs, bench.new_folder("class"))
            yield from _beside_pytest(bench, f"Refactory {number}, {sort}", rubric, tests, source, target)
    tests, source = SUITES / "test_tictactoe_functions.py", bench.real / "tictactoe"
    yield from _beside_pytest(bench, "Public tic-tac-toe", "tictactoe-functions", tests, source, 6)


def _assignment(question: Path, course: Path) -> tuple[Path, Path]:
    """The rubric and the tests, made as an instructor would from the course's calls and their answers."""
    solution = course / "solution"
    solution.mkdir()
    (solution / "answer.py").write_bytes((question / "code/reference/reference.py").read_bytes())
    calls, answers = (
        [path.read_text().strip() for path in sorted(question.glob(f"ans/{kind}_*"))]
        for kind in ("input", "output")
    )
    tests = [
        f"def test_{number}():\n    assert {call} == {answer}\n"
        for number, (call, answer) in enumerate(zip(calls, answers, strict=True), 1)
    ]
    heading = f"from answer import {calls[0].partition('(')[0]}\n"
    (solution / "test_answer.py").write_text("\n".join([heading, *tests]))
    run([ours.GRADER, "new", "question", "--from", solution], course)
    (solution / "answer.py").unlink()  # or pytest would import it in place of the student's
    return course / "rubrics/question.toml", solution / "test_answer.py"


def _sample(folder: Path, size: int) -> list[bytes]:
    return Random(0).sample(sorted({path.read_bytes() for path in folder.glob("*.py")}), size)


def _class_of(programs: list[bytes], folder: Path) -> Path:
    for number, program in enumerate(programs):
        (student := folder / f"student{number:03}").mkdir()
        (student / "answer.py").write_bytes(program)
    return folder


def _beside_pytest(
    bench: Bench, what: str, rubric: str | Path, tests: Path, source: Path, at_most: float
) -> Iterator[Row]:
    students = sorted(source.iterdir())
    outs: list[Path] = []

    def grade() -> None:
        outs.append(bench.new_folder("results"))
        ours.batch(rubric, source, outs[-1], "--jobs", "1")

    def test() -> None:
        command = [*_PYTEST, *_OPTIONS, "-c", "/dev/null", f"--rootdir={tests.parent}", str(tests)]
        for student in students:
            run(
                [*command, f"--confcutdir={tests.parent}"], student, accept=(0, 1, 2, 3)
            )  # 3: a timeout can crash pytest

    grader, pytest = bench.by_turns(
        Trial(f"grader, {what}", len(students), 1, lambda: timed(1, grade)),
        Trial(f"pytest, {what}", len(students), 1, lambda: timed(1, test)),
    )
    bench.protections &= ours.confirm(outs[-1], len(students), lambda result: True)
    yield share(f"{what}, against pytest", grader.each, pytest.each, at_most)
    if wrong := [each for each in ours.results(outs[-1]) if each["score"] < each["max_score"]]:
        repaired = sum(bool(each["repairs"]) for each in wrong)
        yield Row(
            f"{what}: wrong work with a repair", f"{repaired} of {len(wrong)}", f"{repaired / len(wrong):.0%}"
        )
