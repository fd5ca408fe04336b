"""Results made to order, so that each report is tried on everything a result can hold."""

import random
from dataclasses import replace
from decimal import Decimal

from grader.model.board import Board, Cell
from grader.model.note import Note, NoteKind
from grader.model.result import (
    Adjustment,
    Branch,
    CheckResult,
    Counterexample,
    Location,
    Misconception,
    Result,
    Status,
    Submitter,
    Verdict,
)
from grader.model.submission import Source, Submission

SECRET = "hidden-case-7741"
HOSTILE = (
    "</pre></template></title>\"'><script>window.ran=1</script><img src=x onerror=window.ran=1>]]>&amp;"
    "{{7*7}}\n::error::forged\r##[error]forged %0A\n```\n# heading | cell\n\x00\x1b[31m\ud800\u202e\ufffe"
)

NIM_PY = '''"""Nim: whoever takes the last object loses."""


class Nim:
    def __init__(self, rows, player=0):
        self.rows = list(rows)
        self.player = player

    def moves(self):
        """Every state
        one move away."""
        for i, size in enumerate(self.rows):
            for left in range(1, size):  # leave some
                yield Nim(self.rows[:i] + [left] + self.rows[i + 1 :], 1 - self.player)

    def isover(self):
        return sum(self.rows) < 2
'''
NOTEBOOK = Source(
    "minimax.py", "import math\ndef minimax(tree):\n    return 1 / 0\n", "lab.ipynb", ((1, 2), (2, 5))
)
SUBMISSION = Submission((Source("nim.py", NIM_PY, "nim (2).py"), NOTEBOOK), {})

KEEPS_ONE = Misconception("keeps-one", "cannot empty a row", "A player may take a whole row.")
NIM_BOARD = Board(tuple((Cell("label", str(size)), *[Cell("token")] * size) for size in (1, 3)), "Two rows")
KALAH_BOARD = Board(
    (
        (Cell("store", "12"), *(Cell("pit", n) for n in "405162"), Cell("store", "7")),
        tuple(Cell("pit", n) for n in "031502"),
        tuple(Cell("label", n) for n in "123456"),
    ),
    "A to move",
)
TREE = Branch(
    "A",
    (
        Branch("B", (Branch("D"), Branch("E", mark="missing", note="your tree lacks this"))),
        Branch("C", (Branch("F"),), "wrong", "is worth 1, not -1"),
    ),
)


def check(id, title, worth, verdict=Verdict.PASSED, score=None, **more):
    if score is None:
        score = worth if verdict is Verdict.PASSED else 0
    return CheckResult(id, id.split(".")[0], title, verdict, Decimal(score), Decimal(worth), **more)


CHECKS = (
    check(
        "nim.moves",
        "moves() lists every legal move",
        30,
        Verdict.WRONG,
        "7.3",
        message=f"Nim([1, 3]).moves() lacks [0, 3] and [1, 0]. {KEEPS_ONE.hint}",
        counterexample=Counterexample(
            "Nim([1, 3]).moves()",
            "[0, 3], [1, 0], [1, 1], [1, 2]",
            "[1, 1], [1, 2]",
            "from nim import Nim",
            NIM_BOARD,
        ),
        location=Location("nim (2).py", 9),
        misconception=KEEPS_ONE,
    ),
    check("nim.isover", "isover() is true with one object left", 10, message="The handout calls it .rows."),
    check("nim.draw", "draw() is never true", 0),
    check(
        "tree.shape",
        "GameTree holds every position",
        20,
        Verdict.WRONG,
        "0.1",
        message="The node B has too few children.",
        counterexample=Counterexample(
            "GameTree(game)", "2 children", "1 child", board=KALAH_BOARD, tree=TREE
        ),
        behaviour="9f2c",
    ),
    check(
        "tree.nim",
        "GameTree works on Nim",
        10,
        Verdict.WRONG,
        "0.2",
        message="Too few.",
        follows="tree.shape",
    ),
    check(
        "minimax.value",
        "minimax() finds the winner",
        20,
        Verdict.CRASHED,
        message="minimax(tree) raised ZeroDivisionError.",
        location=Location("lab.ipynb", 2, 5),
        traceback='File "lab.ipynb", cell 5, line 2, in <module>\nZeroDivisionError: division by zero',
        printed="looking at A",
    ),
    check(
        "minimax.large",
        "minimax() is right on larger games",
        10,
        Verdict.WRONG,
        5,
        message=f"Wrong on {SECRET}.",
        counterexample=Counterexample(SECRET, SECRET, SECRET, tree=Branch(SECRET)),
        location=Location(SECRET, 1),
        misconception=Misconception(SECRET, SECRET, SECRET),
        printed=SECRET,
        traceback=SECRET,
        hidden=True,
    ),
)


def result_of(checks, status=Status.GRADED, **more):
    score, most = (sum(getattr(check, name) for check in checks) for name in ("score", "max_score"))
    return Result("nim", status, score, most, tuple(checks), **more)


def passing(failed):
    return check(failed.id, failed.title, failed.max_score, hidden=failed.hidden)


MIXED = result_of(
    CHECKS, notes=(Note(NoteKind.OTHER, "Graded 'nim (2).py' as nim.py."),), protections=("limits",)
)
PERFECT = result_of([passing(each) for each in CHECKS])
REVIEW = replace(MIXED, status=Status.NEEDS_REVIEW, notes=(Note(NoteKind.OTHER, "Two files define Nim."),))
UNREADABLE = result_of(
    [check(each.id, each.title, each.max_score, Verdict.SKIPPED) for each in CHECKS],
    Status.NOT_GRADABLE,
    notes=(Note(NoteKind.OTHER, "The upload holds only a PDF."),),
)
BROKEN = Result(
    "nim",
    Status.GRADER_ERROR,
    None,
    Decimal(100),
    notes=(Note(NoteKind.OTHER, "The sandbox would not start."),),
)
ADJUSTED = replace(
    MIXED,
    score=Decimal("12.6"),
    adjustments=(Adjustment("late", Decimal(-10), "1 day late"),),
    student=Submitter(
        "0042",
        "Team Tansy",
        True,
        "2026-10-05T13:05:09Z",
        members=(Submitter("1", "Zoë Quill"), Submitter("2", "Bo Fen")),
    ),
)


def hostile(text=HOSTILE):
    """A result and its submission with this text wherever a student, or a student's name, can put any."""
    example = Counterexample(
        text, text, text, text, Board(((Cell("label", text),),), text), Branch(text, (), "extra", text)
    )
    bad = replace(
        CHECKS[0],
        message=text,
        counterexample=example,
        location=Location(text, 1),
        traceback=text,
        printed=text,
    )
    student = Submitter(text, text, True, text, text, text, (Submitter(text, text),))
    result = result_of(
        [bad, replace(CHECKS[1], message=text)],
        Status.NEEDS_REVIEW,
        notes=(Note(NoteKind.OTHER, text),),
        student=student,
        adjustments=(Adjustment("override", Decimal(0), text),),
    )
    return result, Submission((Source("nim.py", text, text),), {})


def invented_class(size):
    """Seeded. Students have each of the sample's faults independently, and a few need a person."""
    chance = random.Random(size)
    given = ["Ada", "Bo", "Cleo", "Dax", "Émile", "Fen", "Gus", "Hana", "Ivo", "Juno", "Kit", "Zoë"]
    family = ["Quill", "Tansy", "Marrow", "Pebble", "Thistle", "Wick", "Larch", "Nettle", "Sorrel"]
    for number in range(size):
        checks = [each if chance.random() < 0.3 else passing(each) for each in CHECKS]
        if checks[3].behaviour:
            checks[3] = replace(checks[3], behaviour=str(int(chance.paretovariate(0.7))))
        result = {7: UNREADABLE, 13: REVIEW, 21: BROKEN}.get(number % 100) or result_of(checks)
        name = f"{chance.choice(given)} {chance.choice(family)}"
        yield replace(result, student=Submitter(str(4000 + number), name, late=number % 9 == 4))
