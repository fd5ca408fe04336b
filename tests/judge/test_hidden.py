"""Nothing of a hidden check's cases reaches a student, by any way that their code can try."""

import pytest

from grader.grading.planning import load_plan
from grader.model.result_json import to_json
from grader.reports.formats import render
from tests.judge.work import ISOVER, appended, check, edited, grade

HIDDEN = {"hidden": ("nim.isover",)}
MARK = "SEEN"

# Each way passes the boards that isover() is asked about to something that a later report could show.
LEAKS = {
    "print": (f"print({MARK!r}, self.rows)", ""),
    "raise": (f"raise ValueError({MARK!r}, self.rows)", ""),
    "global": (f"KEPT.append(({MARK!r}, self.rows))", "print(KEPT); raise ValueError(KEPT)"),
    "file": (f"open('kept', 'a').write({MARK!r})", "raise ValueError(open('kept').read())"),
}


@pytest.mark.parametrize("way", LEAKS)
def test_a_hidden_check_gives_nothing_away(way):
    stash, show = LEAKS[way]
    # Only the hidden check asks about this board, and the mark is not in the code for a page to show.
    stash = stash.replace(repr(MARK), f"{MARK[::-1]!r}[::-1]")
    edits = [(ISOVER, f"if self.rows == [4, 4, 4]:\n    {stash}\nreturn False")]
    if show:
        edits.append(("return False", show))
    files = appended("KEPT = []", files=edited(*reversed(edits)))
    result = grade(files, **HIDDEN)
    assert not check(result, "nim.isover").passed
    for_student = to_json(result.for_student()) + render("html", result) + render("github", result)
    assert MARK not in for_student
    assert check(result.for_student(), "nim.isover").counterexample is None


def test_staff_still_see_it():
    result = grade(edited((ISOVER, f"print({MARK!r})")), **HIDDEN)
    assert MARK in check(result, "nim.isover").printed
    assert result.for_student().score == result.score


def test_hiding_changes_no_score_of_a_plain_fault():
    files = edited((ISOVER, "return len(self.rows) == 1"))
    assert grade(files, **HIDDEN).score == grade(files).score < 100
    assert grade(edited(), **HIDDEN).score == 100


def test_a_seed_changes_the_large_cases_only():
    def boards(seed):
        moves = next(check for check in load_plan("nim", seed).checks if check.id == "nim.moves")
        return [question.board for question in moves.body.questions]

    one, other = boards("one"), boards("other")
    assert one == boards("one") != other
    assert one[:152] == other[:152]
