from itertools import permutations
from pathlib import Path

import pytest

from grader.assignment.rubric import load_rubric
from grader.intake.find_work import find_work
from grader.model.note import NoteKind
from grader.model.submission import Outline, Wanted
from tests.intake.samples import CLEAN, MINIMAX, NIM, OUTLINE, SKELETON, TREE, encoded, notebook

ROOT = Path(__file__).parents[2]
LAB = Outline(OUTLINE.wanted[:2], {name: SKELETON[name] for name in ("nim.py", "gametree.py")})
HELPERS = "".join(f"def helper{number}(x):\n    return x\n" for number in range(5))


def is_doubted(files, outline):
    return any(doubt.kind is NoteKind.OTHER_ASSIGNMENT for doubt in find_work(encoded(files), outline).doubts)


def shipped(name):
    files = load_rubric(name).data["files"]
    skeleton, solution = (
        {file: (ROOT / folder / name / file).read_text() for file in files}
        for folder in ("student_template", "reference")
    )
    wanted = tuple(Wanted(each, file) for file, names in files.items() for each in names)
    return Outline(wanted, skeleton), solution


def test_each_shipped_solution_is_doubted_by_every_other_assignment():
    assignments = [
        shipped(name) for name in ("nim", "kalah", "alphabeta", "connect-four", "tictactoe-functions")
    ]
    for (outline, own), (other, work) in permutations(assignments, 2):
        assert not is_doubted(own, outline)
        assert not is_doubted(outline.skeleton, outline)
        for files in (work, other.skeleton, outline.skeleton | work, {"a.ipynb": notebook(*work.values())}):
            assert is_doubted(files, outline), (list(files), list(outline.skeleton))


def test_an_instructors_assignments_may_share_their_file_name():
    wanted = (Wanted("mean", "lab.py"), Wanted("spread", "lab.py"))
    outline = Outline(wanted, {"lab.py": "def mean(values): ...\ndef spread(values): ...\n"})
    assert is_doubted({"lab.py": "def mean(a, b):\n    return a\ndef blur(image):\n    return 1\n"}, outline)
    assert not is_doubted({"lab.py": "def mean(values):\n    return 1\n" + HELPERS}, outline)


@pytest.mark.parametrize("outline", [OUTLINE, LAB], ids=["whole", "first two parts"])
@pytest.mark.parametrize(
    "files",
    [
        CLEAN,
        SKELETON,
        SKELETON | {"nim.py": NIM},
        SKELETON | {"test_check.py": HELPERS},
        {"nim.py": NIM, "gametree.py": TREE},
        {"gametree.py": TREE, "minimax.py": MINIMAX},
        {"lab4.py": NIM.replace("rows", "piles") + HELPERS},
        {"lab4.py": TREE.replace("gamestate", "s") + "class Toy:\n    size = 1\n"},
        {"nim.py": "import tools\n" + NIM, "tools.py": HELPERS, "play.py": "import nim\n" + HELPERS},
        {"gametree.py": TREE, "scratch.py": HELPERS},
        {"all.py": NIM + TREE + MINIMAX.replace("(tree)", "(tree, player)") + HELPERS},
    ],
)
def test_honest_work_is_not_doubted(files, outline):
    assert not is_doubted(files, outline)
