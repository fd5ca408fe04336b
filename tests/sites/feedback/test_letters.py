from dataclasses import replace
from decimal import Decimal

import pytest

from grader.model.result import (
    Adjustment,
    CheckResult,
    Comment,
    Counterexample,
    Criterion,
    Edit,
    Location,
    Repair,
    Result,
    Status,
    Verdict,
)
from grader.model.submission import Source
from grader.sites.feedback.letters import full_letter, short_letter

ZERO, FIVE = Decimal(0), Decimal(5)
WRONG = CheckResult(
    "a", "nim", "moves()", Verdict.WRONG, ZERO, FIVE, "One is missing.", Counterexample("f()", "2", "1")
)
HIDDEN = replace(WRONG, id="b", title="Large", message="SECRET", printed="SECRET", hidden=True)
RESULT = Result(
    "nim",
    Status.GRADED,
    Decimal(3),
    Decimal(15),
    (HIDDEN, WRONG),
    adjustments=(Adjustment("manual", Decimal(4), "Style"), Adjustment("late", Decimal(-1), "1 day late")),
    repairs=(Repair("logic", FIVE, (Edit("lab.ipynb", 1, 2, "x = 1", "SECRET"),)),),
    criteria=(Criterion("style", "Style", FIVE, Decimal(4)),),
    comments=(Comment("Name this.\nIt helps.", Location("lab.ipynb", 2, 4)),),
)
SOURCES = [Source("nim.py", "x = 1\ny = 2\nz = 3\n", "lab.ipynb", ((1, 2), (2, 4)))]


def test_the_short_letter():
    assert short_letter(RESULT).splitlines() == [
        "nim: 3 / 15",
        "Adjusted by -1: 1 day late",
        "Style: 4 / 5",
        "lab.ipynb, cell 4, line 2: Name this.",
        "It helps.",
        "Fix this first: moves(). One is missing.",
        "Try: f()",
        "Expected: 2",
        "Actual: 1",
        "Also failed: Large (0 / 5)",
    ]


def test_the_full_letter_leads_with_staff_and_hides_what_is_hidden():
    letter = full_letter(RESULT, SOURCES)
    assert letter.splitlines()[:7] == [
        "nim: 3 / 15",
        "",
        "From course staff",
        "  - Style: 4 / 5",
        "  - lab.ipynb, cell 4, line 2: Name this.",
        "    It helps.",
        "      > z = 3",
    ]
    assert "Large" in letter and "SECRET" not in letter


@pytest.mark.parametrize("letter", [short_letter, lambda result: full_letter(result, ())])
def test_work_that_only_a_person_read_has_no_check_to_fix(letter):
    text = letter(replace(RESULT, checks=(replace(WRONG, verdict=Verdict.SKIPPED),)))
    assert "Style: 4 / 5" in text and "moves()" not in text and "passes" not in text
