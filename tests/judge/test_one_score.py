"""Wrong work that uses chance or addresses gets the same result from every grader."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from grader.grading.grader import Grader
from tests.judge.work import BEST, CHILDREN, appended, edited, failed, grade, plan

ANY_MOVE = "return tree.moves[{} % len(tree.moves)].state"
VARYING = {
    "a set of nodes": "return next(iter(set(tree.moves))).state",
    "id": "return min(tree.moves, key=lambda child: id(child) % 7).state",
    "a set that holds None": ANY_MOVE.format("next(iter({(None, n) for n in range(60)}))[1]"),
    "Random()": ANY_MOVE.format("__import__('random').Random().randrange(60)"),
    "seed()": "import random; random.seed()\n" + ANY_MOVE.format("random.randrange(60)"),
    "seed(time())": "import random, time; random.seed(time.time())\n"
    + ANY_MOVE.format("random.randrange(60)"),
    "secrets": ANY_MOVE.format("__import__('secrets').randbelow(60)"),
    "uuid": ANY_MOVE.format("__import__('uuid').uuid4().int"),
}


@pytest.fixture(scope="module")
def graders(request):
    chosen = replace(plan("nim"), repairs=request.param)
    with ExitStack() as stack:
        yield [stack.enter_context(Grader(chosen)) for _ in range(2)]


# The search for a repair is tried with one use of addresses and one of chance.
@pytest.mark.parametrize(
    ("graders", "name"),
    [*((False, name) for name in VARYING), (True, "id"), (True, "seed()")],
    indirect=["graders"],
    scope="module",
)
def test_two_graders_agree(graders, name):
    files = {path: text.encode() for path, text in edited((BEST, VARYING[name])).items()}
    first, second = (grader.grade_files(files) for grader in graders)
    assert failed(first) == {"minimax.best_move": "wrong"}
    assert first == second


def test_serial_numbers_change_no_hash_that_the_student_meant():
    classes = """
        import dataclasses
        class Plain: pass
        class Both(Plain, tuple): pass
        @dataclasses.dataclass(frozen=True)
        class Point(Plain):
            x: int
        class Equal(Plain):
            def __eq__(self, other): return True
        KEY = Plain()
        TABLE = {KEY: 1, Both([1]): 2, Point(1): 3}
    """
    looks = "assert (TABLE[KEY], TABLE[(1,)], TABLE[Point(1)], Equal.__hash__) == (1, 2, 3, None)"
    result = grade(appended(classes, "gametree.py", edited((CHILDREN, f"{looks}\n{CHILDREN}"))))
    assert (result.score, result.notes) == (100, ())


def test_a_seed_that_the_student_chose_is_kept():
    looks = "import random; assert random.Random(7).random() == 0.32383276483316237"
    assert grade(edited((BEST, f"{looks}\n{BEST}"))).score == 100
