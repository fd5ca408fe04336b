"""What holds for every format, each read back as its platform would read it."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grader
from grader.errors import GraderError, UsageError
from grader.model.note import Note, NoteKind
from grader.model.result import Adjustment
from grader.reports.formats import FORMATS, render
from tests.reports import samples
from tests.reports.samples import ADJUSTED, BROKEN, MIXED, PERFECT, REVIEW, SECRET, UNREADABLE, hostile

FOR_STUDENTS = ("html", "prairielearn", "classroom50", "autolab", "junit", "github")
PLATFORMS = ("gradescope", "prairielearn", "classroom50", "autolab", "junit", "github")
BONUS = replace(
    MIXED, score=Decimal("103.125"), adjustments=(Adjustment("override", Decimal("80.525"), "bonus"),)
)


@pytest.fixture(autouse=True)
def outside_a_job(monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


def exact(text):
    return json.loads(text, parse_float=Decimal)


def score_in(format, text):
    """The score out of 100, or None if the report gives none."""
    if format in ("json", "gradescope"):
        return exact(text)["score"]
    if format == "prairielearn":
        return exact(text)["score"] * 100 if exact(text)["gradable"] else None
    if format == "classroom50":
        return Decimal(100) * exact(text)["score"] / exact(text)["max-score"]
    if format == "autolab":
        return sum(exact(text.splitlines()[-1])["scores"].values())
    if format == "junit":
        found = ElementTree.fromstring(text).find("properties/property[@name='score']")
        return None if found is None else Decimal(found.get("value"))
    match = re.search(r"([\d.]+)(?:</b>)? / 100\b", text)
    return match and Decimal(match[1])


@pytest.mark.parametrize("format", ["json", "html", *PLATFORMS])
@pytest.mark.parametrize(("result", "score"), [(MIXED, "22.6"), (PERFECT, "100"), (ADJUSTED, "12.6")])
def test_every_format_has_the_same_exact_score(format, result, score):
    assert score_in(format, render(format, result)) == Decimal(score)


@pytest.mark.parametrize("format", ["gradescope", "autolab", "junit"])
def test_a_bonus_survives_a_platform_that_adds_up_for_itself(format):
    assert score_in(format, render(format, BONUS)) == Decimal("103.125")


@pytest.mark.parametrize("format", FOR_STUDENTS)
def test_a_hidden_check_gives_nothing_away(format):
    assert SECRET in render("json", MIXED)
    text = render(format, MIXED, samples.SUBMISSION)
    assert SECRET not in text
    assert "A player may take a whole row" in text


@pytest.mark.parametrize("format", ["gradescope", "classroom50", "autolab"])
def test_our_fault_leaves_no_report_where_any_report_is_a_score(format):
    with pytest.raises(GraderError, match="sandbox would not start"):
        render(format, BROKEN)


@pytest.mark.parametrize("format", ["json", "html", "prairielearn", "junit", "github"])
def test_our_fault_is_reported_without_a_score(format):
    text = render(format, BROKEN)
    assert score_in(format, text) is None
    assert "sandbox would not start" in text


@pytest.mark.parametrize("format", FORMATS)
def test_the_reason_for_a_review_or_a_refusal_is_shown(format):
    assert "Two files define Nim." in render(format, REVIEW)
    assert "review" in render(format, REVIEW).lower()
    assert "only a PDF" in render(format, UNREADABLE)


@pytest.mark.parametrize("format", ["html", *PLATFORMS])
def test_no_control_character_gets_through(format):
    text = render(format, *hostile())
    assert not re.search("[\x00\x1b\r\u202e\ufffe\ud800]", text)
    assert "\\u001b" not in text


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.text(st.characters() | st.sampled_from("<>&\"'`%:,#[]\r\n\ud800")))
def test_any_text_leaves_every_report_readable(text):
    result, _ = hostile(text)
    for format in ("json", "gradescope", "classroom50", "autolab", "junit"):
        report = render(format, result).encode().decode()
        assert score_in(format, report) == (Decimal("43.25") if format == "classroom50" else Decimal("17.3"))
    assert len(render("github", result).splitlines()) == 2


@pytest.mark.parametrize("format", PLATFORMS)
def test_reports_stay_under_a_mebibyte(format, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    summary.touch()
    huge = "\N{GRINNING FACE}" * 6000
    failed = [replace(samples.CHECKS[0], id=f"nim.{n}", message=huge, printed=huge) for n in range(100)]
    text = render(format, samples.result_of(failed, notes=(Note(NoteKind.OTHER, huge),) * 50))
    assert max(len(text.encode()), summary.stat().st_size) < 2**20


def test_all_but_html_need_only_the_standard_library():
    code = (
        "import sys; from decimal import Decimal\n"
        "from grader.model.result import Result, Status\n"
        "from grader.reports.formats import FORMATS, render\n"
        "assert 'grader.reports.junit' not in sys.modules\n"
        "for name in FORMATS.keys() - {'html'}:\n"
        "    assert render(name, Result('nim', Status.GRADED, Decimal(0), Decimal(0)))\n"
    )
    # -S leaves out site-packages.
    subprocess.run([sys.executable, "-S", "-c", code], cwd=Path(grader.__file__).parents[1], check=True)


def test_an_unknown_format_is_named_with_the_choices():
    with pytest.raises(UsageError, match=r"'pdf'.*gradescope"):
        render("pdf", MIXED)
