"""Which lines the search blames. A wrong line is worse than none."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from grader.authoring.laws import together
from grader.grading import pipeline
from grader.grading.grader import Grader
from grader.judge.session import Session
from tests.judge.work import BEST, ISOVER, check, edited, failed, grade, line_of, mistaken, plan


def marked(result):
    """Each set of lines that is offered for a fault."""
    leads = (each for each in result.checks if each.failed and each.location and not each.follows)
    return [{(place.file, place.line) for place in each.locations} for each in leads]


def changed(files, name):
    right = plan(name).reference
    return {
        (file, number)
        for file, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if line not in right[file].split("\n")
    }


def test_a_repair_speaks_only_for_the_checks_that_it_makes_pass():
    files = edited(("count + 1)", "count)"), (BEST, "return min(tree.moves, key=minimax)"))
    result = grade(files, repairs=True)
    assert len(result.repairs) == 2
    assert [place.file for place in check(result, "nim.moves").locations] == ["nim.py"]
    places = check(result, "minimax.best_move").locations
    assert [(each.file, each.line) for each in places] == [
        ("minimax.py", line_of(files, "minimax.py", "min("))
    ]


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("alphabeta", "best-starts-at-zero"),
        ("nim", "counts-from-zero"),
        ("nim", "wrong-equal-row"),
        ("alphabeta", "sum-for-mean"),
        ("alphabeta", "small-infinity"),
    ],
)
def test_the_faulty_line_is_among_those_offered(name, mistake):
    files = mistaken(name, mistake)
    (lines,) = marked(grade(files, name, repairs=True))
    assert lines & changed(files, name) and len(lines) <= 3


def test_lines_that_can_each_be_repaired_are_offered_as_alternatives():
    first = grade(mistaken("nim", "counts-from-zero"), repairs=True).fix_first
    assert first.is_one_of and len(first.locations) > 1
    assert "to one of the lines marked puts it right" in first.message


def test_no_line_of_a_long_function_is_marked_on_a_guess():
    assert marked(grade(mistaken("alphabeta", "sides-swapped"), "alphabeta", repairs=True)) == []


TWO_BRANCHES_WRONG = """
    if len(tree.moves) == 1:
        return tree
    found = list(tree.moves)
    return [each.state for each in found]
"""


def test_faults_in_two_branches_are_not_blamed_on_the_line_before_them():
    assert marked(grade(edited((BEST, TWO_BRANCHES_WRONG)), repairs=True)) == []


def test_a_case_that_is_there_but_wrong_is_not_called_missing():
    files = edited(("return 0", "return tree"))
    result = grade(files, repairs=True)
    assert marked(result) == [{("minimax.py", line_of(files, "minimax.py", "return tree"))}]


def test_a_forgotten_case_is_called_that():
    result = grade(mistaken("nim", "draw-is-a-win"), repairs=True)
    (edit,) = result.repairs[0].edits
    assert edit.after.split()[:4] == ["if", "tree.state.draw():", "return", "0"]
    assert edit.after.endswith(edit.before)
    assert "It misses a case" in result.fix_first.message


def test_without_the_reference_a_repair_is_worth_all_that_waits_for_it():
    files = {name: text.encode() for name, text in edited(("== 1", "== 2")).items()}
    with Grader(replace(plan("nim"), reference={}, mistakes=())) as self_check:
        result = self_check.grade_files(files)
    assert result.score + result.repairs[0].gain == 100


def test_a_slip_speaks_for_the_crash_that_it_ends():
    result = grade(edited((ISOVER, "return sum(self.rosw) == 2")), repairs=True)
    assert [each.kind for each in result.repairs] == ["slip", "logic"]
    assert "should be spelt rows" in result.fix_first.message


ENDLESS = """
    best, at = tree.moves[0], 1
    while at < len(tree.moves):
        if minimax(tree.moves[at]) < minimax(best):
            best = tree.moves[at]
            at += 1
    return best.state
"""


def test_a_step_that_an_endless_loop_never_reaches_is_moved():
    (repair,) = grade(edited((BEST, ENDLESS)), repairs=True).repairs
    assert [edit.after for edit in repair.edits] == ["        at += 1"]


def test_a_repair_inside_a_function_grades_no_other_in_full(monkeypatch):
    asked, ask = [], Session.ask

    def listen(session, check, body, questions, *rest):
        asked.extend([check.id] * (questions is body.questions))
        return ask(session, check, body, questions, *rest)

    monkeypatch.setattr(Session, "ask", listen)
    files = edited(("== 1", "== 2"))
    grade(files, naming=False)
    without, asked[:] = Counter(asked), []
    assert grade(files, repairs=True, naming=False).repairs
    assert list(Counter(asked) - without) == ["nim.isover"]


ONE_LINE = [
    ("== 1", "<= 2"),
    ("1 - self.player", "self.player"),
    ("default=1", "default=-1"),
    ("min(tree.moves", "max(tree.moves"),
    ("GameTree(state) for", "state for"),
]


@pytest.mark.parametrize("pair", Random(0).sample(list(combinations(ONE_LINE, 2)), 5), ids=str)
def test_each_of_two_faults_is_marked_and_no_other_line(pair):
    files = together(edited(), *(edited(each) for each in pair))
    result, faults = grade(files, repairs=True), changed(files, "nim")
    assert len(failed(result)) >= len(faults) == 2
    assert faults <= set().union(*marked(result))
    assert all(lines & faults for lines in marked(result))


def test_the_choices_of_edited_work_are_not_taken_for_the_students(monkeypatch):
    seen, find = [], pipeline.find_repairs

    def listen(marking, *rest):
        before = deepcopy(marking.exam.choices)
        found = find(marking, *rest)
        seen.append((bool(found.repairs), marking.exam.choices == before))
        return found

    monkeypatch.setattr(pipeline, "find_repairs", listen)
    grade(edited(("count + 1)", "count)")), repairs=True)
    assert seen == [(True, True)]
