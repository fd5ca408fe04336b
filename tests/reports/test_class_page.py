import json
from dataclasses import replace
from decimal import Decimal

import pytest

from grader.model.codec import decode, encode
from grader.model.note import Note, NoteKind
from grader.model.result import Adjustment, Submitter, Verdict
from grader.reports.class_figures import PassRate, groups, pass_rates, score_bin
from grader.reports.class_page import MOST_PARTS, ClassRow, render_class_page, summarise
from tests.reports.samples import (
    ADJUSTED,
    BROKEN,
    CHECKS,
    MIXED,
    PERFECT,
    REVIEW,
    UNREADABLE,
    check,
    hostile,
    result_of,
)


def rows_of(*results):
    return [summarise(result, f"feedback/{n}.html") for n, result in enumerate(results)]


@pytest.mark.parametrize("result", [MIXED, ADJUSTED, REVIEW, UNREADABLE, BROKEN, hostile()[0]])
def test_a_row_can_be_stored(result):
    [row] = rows_of(result)
    assert decode(ClassRow, json.loads(json.dumps(encode(row)))) == row


def test_students_are_grouped_by_mistake_then_behaviour_then_verdict():
    named, alike, echo, crash = CHECKS[0], CHECKS[3], CHECKS[4], CHECKS[5]
    work = [
        [replace(named, behaviour="a"), alike, echo],
        [replace(named, behaviour="b"), replace(alike, behaviour="other"), crash],
        [named, alike, echo, replace(crash, message="another error")],
        [replace(named, id="nim.large")],
    ]
    found = groups(rows_of(*map(result_of, work), UNREADABLE))
    assert [(group.fault.check, group.fault.summary, group.members) for group in found] == [
        ("nim.moves", "cannot empty a row", (0, 1, 2)),
        ("tree.shape", "give the same wrong answers", (0, 2)),
        ("minimax.value", "have code that crashes", (1, 2)),
        ("nim.large", "cannot empty a row", (3,)),
        ("tree.shape", "give the same wrong answers", (1,)),
    ]


def test_pass_rates_count_only_work_that_was_checked():
    rates = {
        rate.id: (rate.passed, rate.total) for rate in pass_rates(rows_of(MIXED, PERFECT, UNREADABLE, BROKEN))
    }
    assert (rates["nim.moves"], rates["nim.isover"], rates["tree.nim"]) == ((1, 2), (2, 2), (1, 2))


@pytest.mark.parametrize(
    ("score", "band"), [("0", 0), ("9.9", 0), ("10", 1), ("99.9", 9), ("100", 10), ("130", 10)]
)
def test_a_score_falls_in_its_band(score, band):
    assert score_bin(summarise(replace(MIXED, score=Decimal(score)), "")) == band


def test_ungraded_work_is_no_zero_in_the_figures_until_staff_score_it():
    assert [score_bin(row) for row in rows_of(UNREADABLE, BROKEN)] == [None, None]
    rescued = replace(
        UNREADABLE, score=Decimal(80), adjustments=(Adjustment("override", Decimal(80), "read"),)
    )
    assert "<dt>Mean</dt><dd>90</dd>" in render_class_page(
        "nim", rows_of(PERFECT, BROKEN, UNREADABLE, rescued)
    )


def test_the_page_names_a_shared_mistake_and_shows_adjustments():
    page = render_class_page(
        "nim", rows_of(*[MIXED] * 40, ADJUSTED), [Submitter("9", "Mo Absent")], ["a stray file"]
    )
    for shown in (
        "41 students cannot empty a row",
        "automatic 22.6",
        "1 day late",
        "Mo Absent",
        "a stray file",
    ):
        assert shown in page


@pytest.mark.parametrize("results", [(), (BROKEN,), (UNREADABLE,)])
def test_a_class_with_nothing_graded_has_a_page_without_figures(results):
    page = render_class_page("nim", rows_of(*results))
    assert f"<dt>Handed in</dt><dd>{len(results)}</dd>" in page
    assert "Median" not in page


@pytest.mark.parametrize(
    ("path", "link"),
    [("feedback/Zoë #1?.html", "feedback/Zo%C3%AB%20%231%3F.html"), ("javascript:x", "javascript%3Ax")],
)
def test_a_feedback_link_is_always_a_file(path, link):
    assert f'href="{link}"' in render_class_page("nim", [summarise(MIXED, path)])


def test_the_queue_gives_the_reason_however_many_notes_come_before_it():
    wordy = replace(REVIEW, notes=(Note(NoteKind.OTHER, "A remark."),) * 12 + REVIEW.notes)
    assert "Two files define Nim." in render_class_page("nim", rows_of(wordy))


@pytest.mark.parametrize(("passed", "total", "percent"), [(10, 11, 91), (999, 1000, 99), (7, 7, 100)])
def test_a_pass_rate_is_100_only_when_everyone_passes(passed, total, percent):
    assert PassRate("nim.moves", "nim", "", passed, total).percent == percent


def test_a_group_of_one_reads_as_a_sentence():
    wrong = CHECKS[0]
    named = replace(wrong, misconception=replace(wrong.misconception, summary="never pass the turn"))
    page = render_class_page("nim", rows_of(replace(MIXED, checks=(named,))))
    assert "1 student: they never pass the turn" in page
    assert "<td>They never pass the turn" in page
    page = render_class_page("nim", rows_of(replace(MIXED, checks=(replace(wrong, misconception=None),))))
    assert "1 student: they give wrong answers" in page


def test_the_median_between_two_scores_is_not_rounded_away():
    page = render_class_page("nim", rows_of(PERFECT, replace(MIXED, score=Decimal("95.3"))))
    assert "<dt>Median</dt><dd>97.65 " in page


def test_a_notice_needs_a_person_as_it_does_in_the_terminal():
    page = render_class_page("nim", rows_of(PERFECT), notices=["Left out a folder."])
    assert '<dt>Needs a person</dt><dd><a href="#queue">1</a>' in page


def test_unwritten_work_is_one_group_that_counts_each_student_once():
    stubs = [check(f"part.{n}", f"Step {n}", 1, Verdict.UNWRITTEN) for n in range(11)]
    rows = rows_of(result_of(stubs), result_of(stubs[9:]), PERFECT)
    [group] = groups(rows)
    assert (group.members, group.fault.check) == ((0, 1), "part.0")
    assert dict(group.checks) == {f"part.{n}": 1 + (n >= 9) for n in range(11)}
    page = render_class_page("nim", rows)
    assert page.count('class="headline"') == 1
    for shown in ("2 students have not written this yet", "Across 11 checks", "1.html#check-part.9"):
        assert shown in page


def test_marks_by_hand_are_no_adjustment():
    marked = replace(MIXED, score=MIXED.score + 4, adjustments=(Adjustment("manual", Decimal(4), "Style"),))
    page = render_class_page("nim", rows_of(marked))
    assert "automatic 22.6" in page
    assert 'data-show="adjusted"' not in page
    assert render_class_page("nim", rows_of(marked, ADJUSTED)).count(' adjusted"') == 1


@pytest.mark.parametrize(("parts", "columns"), [(MOST_PARTS, MOST_PARTS), (MOST_PARTS + 1, 0)])
def test_parts_have_columns_only_while_there_is_room(parts, columns):
    result = result_of([check(f"part{n}.a", "A", 1) for n in range(parts)])
    assert render_class_page("nim", rows_of(result)).count('<th scope="col"') == 5 + columns
