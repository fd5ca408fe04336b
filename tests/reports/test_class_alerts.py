from dataclasses import replace
from decimal import Decimal

import pytest

from grader.model.result import Adjustment, CheckResult, Result, Status, Submitter, Verdict
from grader.reports.class_alerts import class_alerts
from grader.reports.class_page import render_class_page, summarise


def rows(verdict, count, total):
    def row(number):
        outcome = verdict if number < count else Verdict.PASSED
        check = CheckResult("big", "a", "A <b>large</b> board", outcome, Decimal(0), Decimal(1))
        result = Result("a", Status.GRADED, Decimal(0), Decimal(1), (check,))
        return summarise(replace(result, student=Submitter(str(number), "Ada")), "page")

    return [row(number) for number in range(total)]


@pytest.mark.parametrize(
    ("verdict", "count", "total", "words"),
    [
        (Verdict.TIMEOUT, 20, 27, "20 of 27 submissions hit the time limit"),
        (Verdict.MEMORY, 3, 12, "the memory limit"),
        (Verdict.OUTPUT, 2, 2, "the output limit"),
        (Verdict.UNWRITTEN, 19, 20, "another assignment"),
        (Verdict.TIMEOUT, 6, 27, None),
        (Verdict.TIMEOUT, 2, 4, None),
        (Verdict.TIMEOUT, 1, 1, None),
        (Verdict.WRONG, 27, 27, None),
        (Verdict.UNWRITTEN, 14, 20, None),
    ],
)
def test_what_raises_an_alert(verdict, count, total, words):
    alerts = class_alerts(rows(verdict, count, total))
    assert [words in alert for alert in alerts] == ([True] if words else [])


def test_overrides_settle_it():
    settled = (Adjustment("override", Decimal(0), "Read"),)
    assert not class_alerts([replace(row, adjustments=settled) for row in rows(Verdict.TIMEOUT, 5, 5)])


def test_it_leads_the_page_and_needs_a_person():
    page = render_class_page("A", rows(Verdict.TIMEOUT, 5, 6))
    assert page.index("5 of 6 submissions") < page.index("Handed in")
    assert '<a href="#queue">1</a>' in page
    assert "<b>large" not in page
