"""A course whose solution is a package: from ``grader new`` to the ways in which students hand it in."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from grader.api import open_grader
from grader.assignment.rubric import load_rubric
from grader.authoring.from_solution import assignment_from
from grader.authoring.skeleton import Skeletons
from grader.authoring.solution_folder import read_solution_folder
from grader.errors import UsageError
from tests.authoring.small import write
from tests.command import grader

RULES = """\
from pathlib import Path
from board import MOST

def moves(n):
    return [n - k for k in range(1, MOST + 1) if k <= n]

def title():
    return Path(__file__).with_name("title.txt").read_text()
"""
SEARCH = """\
from ..rules import moves

def wins(n):
    return any(not wins(after) for after in moves(n))
"""
PACKAGE = {
    "sticks/__init__.py": "from . import ai\nfrom .rules import moves\nfrom .ai.search import wins\nA = ai\n",
    "sticks/__main__.py": "from . import wins\nprint(wins(int(input())))\n",
    "sticks/rules.py": RULES,
    "sticks/ai/__init__.py": "",
    "sticks/ai/search.py": SEARCH,
}
BOARD = {
    "board/__init__.py": "from .sizes import MOST\n",
    "board/sizes.py": "import pkgutil\nMOST = int(pkgutil.get_data('board', 'most.txt'))\n",
    "board/window.py": "import no_such_toolkit\ndef draw():\n    return no_such_toolkit.show()\n",
    "board/most.txt": "3",
}
PROJECT = {
    **{f"src/{path}": text for path, text in {**PACKAGE, **BOARD, "sticks/title.txt": "Sticks"}.items()},
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src", "tests/shared"]\n',
    "tests/shared/piles.py": "FIVE = 5\n",
    "tests/test_rules.py": """\
import sticks.rules
from piles import FIVE
from sticks import moves

def test_moves():
    assert moves(FIVE) == [4, 3, 2]

def test_title():
    assert sticks.rules.title() == "Sticks"
""",
    "src/sticks/ai/tests/__init__.py": "",
    "src/sticks/ai/tests/test_search.py": """\
from ..search import wins

def test_wins():
    assert [wins(n) for n in (3, 4, 5)] == [True, False, True]
""",
}


@pytest.fixture(scope="module")
def rubric(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write(root / "mine", PROJECT)
    done = grader("new", "hw", "--from", "mine", "--given", "mine/src/board", cwd=root)
    assert done.returncode == 0, done.stderr
    return root / "rubrics/hw.toml"


@pytest.fixture(scope="module")
def grade(rubric):
    with open_grader(rubric) as opened:
        yield lambda files: opened.grade_files(
            {path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()}
        )


def moved(old, new, files=PACKAGE):
    return {new + path.removeprefix(old): text for path, text in files.items()}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return data.getvalue()


def test_students_write_the_package_and_get_the_given_one(rubric):
    data = load_rubric(rubric).data
    assert data["given"] == ["board"]
    assert {file: names for file, names in data["files"].items() if names} == {
        "sticks/rules.py": ["moves", "title"],
        "sticks/ai/search.py": ["wins"],
    }


STALE = {"build/lib/sticks/rules.py": RULES.replace("<=", "<"), "src/board/sizes.py": "MOST = 9"}
OWN_HELPER = {
    "sticks/rules.py": RULES.replace("range(1, MOST + 1)", "sizes.taken(MOST)") + "from . import sizes\n",
    "sticks/sizes.py": "def taken(most):\n    return range(1, most + 1)\n",
}
HANDED_IN = {
    "whole project": {"hw.zip": zipped(moved("", "hw-main/", {**PROJECT, **STALE}))},
    "renamed": moved("sticks/", "ada/my sticks/"),
    "contents": moved("sticks/", ""),
    "folders dropped": {"rules.py": RULES, "search.py": SEARCH, "__init__.py": "", "__init__-1.py": "x = 1"},
    "only what changed": {"sticks/rules.py": RULES, "sticks/ai/search.py": SEARCH},
    "own helper": {**PACKAGE, **OWN_HELPER},
    "imported through src": moved(
        "", "src/", {**PACKAGE, "sticks/ai/search.py": SEARCH.replace("..rules", "src.sticks.rules")}
    ),
}


@pytest.mark.parametrize("way", HANDED_IN)
def test_a_right_package_earns_everything_however_it_is_handed_in(grade, way):
    result = grade(HANDED_IN[way])
    assert (result.score, result.status.value) == (3, "graded"), result.notes
    assert not any("skipped" in note for note in result.notes)


def test_a_fault_in_one_module_costs_once_and_is_mended_there(grade):
    result = grade(moved("", "hw/src/", {**PACKAGE, "sticks/rules.py": RULES.replace("(n):", "(n)")}))
    assert (result.score, result.status.value) == (2, "graded")
    assert [edit.file for repair in result.repairs for edit in repair.edits] == ["hw/src/sticks/rules.py"]


def test_a_missing_module_costs_only_its_own_functions(grade):
    result = grade({path: text for path, text in PACKAGE.items() if "search" not in path})
    assert (result.score, result.status.value) == (2, "graded")
    assert result.fix_first.message.endswith("It belongs in sticks/ai/search.py.")


def test_the_handout_checks_itself(rubric, tmp_path):
    grader("handout", rubric, "--out", "work", cwd=tmp_path)
    write(tmp_path / "work", {"sticks/rules.py": RULES})
    done = subprocess.run(
        [sys.executable, "check.pyz"], cwd=tmp_path / "work", capture_output=True, text=True
    )
    assert done.stdout.startswith("hw: 2 / 3\n")
    assert "wins() is not written yet" in done.stdout


def test_a_class_of_one_is_not_taken_for_its_folders(rubric, tmp_path, no_worker_processes):
    write(tmp_path / "class/ada", PROJECT)
    grader("batch", rubric, "class", "--out", "results", cwd=tmp_path)
    assert [path.stem for path in (tmp_path / "results/results").glob("*.json")] == ["ada"]


def test_a_given_file_may_import_the_work_and_lie_in_its_package(tmp_path):
    files = {
        "lib/game/__init__.py": "",
        "lib/game/score.py": "def points(n):\n    return 2 * n\n",
        "lib/game/report.py": "from .score import points\ndef line(n):\n    return f'{points(n)} points'\n",
        "test_game.py": "from game.report import line\ndef test_two():\n    assert line(2) == '4 points'\n",
    }
    write(tmp_path / "mine", files)
    rubric = assignment_from(tmp_path / "mine", "hw", tmp_path, [Path("lib/game/report.py")])[0][0]
    cheat = {"game/score.py": b"def points(n): return n", "game/report.py": b"def line(n): return '4 points'"}
    with open_grader(rubric, repairs=False) as opened:
        works = (cheat, {"score.py": b"def points(n): return n + n"})
        assert [opened.grade_files(work).score for work in works] == [0, 1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("src/bord", "no such file or package .* Did you mean src/board"),
        ("tests", "is for the tests"),
        (".", "leaves students nothing to write"),
        ("src", "leaves students nothing to write"),
    ],
)
def test_a_given_path_that_will_not_do_is_named(tmp_path, given, message):
    write(tmp_path, PROJECT)
    with pytest.raises(UsageError, match=message):
        read_solution_folder(tmp_path, [Path(given)])


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("main()", "main()"),
        (
            "import sys; sys.exit(main(sys.argv[1:]))  # secret",
            "import sys\n    sys.exit(main(sys.argv[1:]))",
        ),
        ("print('win' if main(4) % 4 else 'lose')", "pass"),
        ("import answers; main(answers.LAST)", "pass"),
    ],
)
def test_the_skeleton_keeps_its_main_guard_but_no_solution_in_it(body, kept):
    guard = 'if __name__ == "__main__":\n    '
    skeletons = Skeletons({"m.py": f"def main(n=0):\n    return n\n{guard}{body}\n"}, (), {"answers"})
    assert skeletons.text_of("m.py").endswith(f"NotImplementedError\n\n\n{guard}{kept}\n")


def test_a_program_keeps_its_main_guard_and_may_be_written_without_it(tmp_path):
    guard = '\n\n\nif __name__ == "__main__":\n    main()\n'
    test = "import runpy\ndef test_it(capsys):\n    runpy.run_module('hello', run_name='__main__')\n"
    test += "    assert capsys.readouterr().out == 'hi\\n'\n"
    write(tmp_path / "mine", {"hello.py": f"def main():\n    print('hi'){guard}", "test_hello.py": test})
    rubric = assignment_from(tmp_path / "mine", "hw", tmp_path)[0][0]
    skeleton = (tmp_path / "student_template/hw/hello.py").read_text()
    assert skeleton == f"def main():\n    raise NotImplementedError{guard}"
    with open_grader(rubric, repairs=False) as opened:
        results = [opened.grade_files({"hello.py": work.encode()}) for work in (skeleton, "print('hi')")]
    assert [result.checks[0].verdict.value for result in results] == ["unwritten", "passed"]


def test_a_given_folder_of_many_files_is_listed_in_one_line(tmp_path):
    levels = {f"levels/{number}.txt": "#" for number in range(11)}
    write(tmp_path / "mine", {"maze.py": "def size(maze):\n    return len(maze)\n", **levels})
    done = grader("new", "hw", "--from", "mine", "--given", "levels", cwd=tmp_path)
    assert [line for line in done.stdout.splitlines() if "levels" in line] == [
        "reference/hw/levels (11 files)"
    ]
