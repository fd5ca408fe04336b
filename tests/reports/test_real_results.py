"""The reports of a real submission, through the real command."""

import json
from decimal import Decimal

import pytest

from tests.command import grader, grader_process
from tests.reports.test_formats import score_in
from tests.reports.test_schema import VALIDATOR


def output(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """The solution, but for an isover() that is true whenever one row is left."""
    folder = tmp_path_factory.mktemp("work") / "nim"
    output(grader("handout", "nim", "--solution", "--out", folder))
    with (folder / "nim.py").open("a", encoding="utf-8") as file:
        file.write("\n\nNim.isover = lambda self: sum(map(bool, self.rows)) == 1  # Zoë\n")
    return folder


def test_a_real_result_fits_the_schema_and_has_one_score_everywhere(work, monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    result = json.loads(output(grader("grade", "nim", work, "--format", "json")), parse_float=Decimal)
    VALIDATOR.validate(result)
    assert 0 < result["score"] < 100
    for format in ("gradescope", "prairielearn", "classroom50", "autolab", "junit", "github"):
        assert (
            score_in(format, output(grader("grade", "nim", work, "--format", format, "--no-repairs")))
            == result["score"]
        ), format


def test_the_page_is_the_utf8_it_claims_to_be_in_any_locale(work):
    options = ("--format", "html", "--no-repairs")
    page = output(grader_process("grade", "nim", work, *options, PYTHONIOENCODING="cp1252"))
    assert "# Zoë" in page
    assert "Nim([2]).isover()" in page
    assert page.count('aria-label="object"') == 2
