"""Bundles for a rubric with matches and a score."""

import json
import shutil
import zipfile

import pytest

from grader.errors import UsageError
from grader.grading.planning import load_plan
from grader.model.result import Status, Verdict
from grader.platforms.bundle import assemble
from grader.platforms.job import PlatformJob
from tests.matches.duel import CHECKS, MATCH, SEARCH, duel
from tests.selfcheck.course import write
from tests.selfcheck.looking import all_text

PERFECT = {"agent.py": f"{SEARCH}def choose(n, time_left):\n    return n % 4 or 1\n"}
RIVALS = "def sly(n, time_left):\n    return len('unheard_of_trick'[:1])\n"
MATCHES = f"""{MATCH}
[checks.play.sly]
title = "Beats Sly"
opponent = "rivals.sly"
games = 4
levels = {{ 75 = 10 }}

[checks.play.unseen]
opponent = "random"
games = 2
levels = {{ 50 = 5 }}
hidden = true
"""
SCORE = """
from grader.checks import Score

@check("Takes few", id="play.few", cases=[5, 6], compare=Score({2: 1}, lower_is_better=True, unit="sticks"))
def few(student, n):
    return student.choose(n, None)
"""


@pytest.fixture(scope="module")
def rubric(tmp_path_factory):
    return duel(tmp_path_factory.mktemp("duel"), MATCHES, rivals=RIVALS, checks=CHECKS + SCORE)


@pytest.fixture
def files(rubric, root):
    """Writes a platform's bundle into a folder under the root."""
    return lambda platform, folder: write(root / folder, assemble(rubric, platform)[0])


def test_gradescope_ranks_the_visible_matches_and_scores(files, root, on_platform):
    home = write(root / "autograder/submission", PERFECT).parent
    zipfile.ZipFile(files("gradescope", "zip") / "autograder.zip").extractall(home / "source")
    assert on_platform("bash", home / "source/run_autograder").returncode == 0
    results = json.loads((home / "results/results.json").read_text())
    assert results["score"] == 116
    assert [tuple(column.values()) for column in results["leaderboard"]] == [
        ("Games won (a draw is half)", 14, "desc"),
        ("Takes few (sticks)", 1.5, "asc"),
        ('choose() beats the player "timid" (%)', 100, "desc"),
        ("Beats Sly (%)", 100, "desc"),
    ]


def test_prairielearn_allows_time_for_the_games_and_hands_out_no_secret(files, root, on_platform):
    question = files("prairielearn", "question")
    assert json.loads((question / "info.json").read_text())["externalGradingOptions"]["timeout"] == 600
    assert "unheard_of" not in all_text({"a.zip": next(question.glob("clientFiles*/*")).read_bytes()})
    shutil.copytree(question / "tests", root / "grade/tests")
    write(root / "grade/student", PERFECT)
    on_platform("bash", root / "grade/tests/run.sh")
    assert json.loads((root / "grade/results/results.json").read_text())["score"] == 1


def test_autolab_plays_them(files, on_platform):
    job = write(files("autolab", "job"), PERFECT)
    done = on_platform("make", "-f", "autograde-Makefile", cwd=job)
    assert json.loads(done.stdout.splitlines()[-1]) == {"scores": {"search": 20, "play": 96}}


@pytest.mark.parametrize("platform", ["classroom50", "github"])
def test_a_public_bundle_plays_only_the_given_opponent(platform, rubric, root, on_platform):
    bundle, advice = assemble(rubric, platform)
    assert "unheard_of" not in all_text(bundle)
    assert "It leaves out each match against a secret opponent: play.sly." in advice
    checkout = write(write(root / "checkout", bundle if platform == "github" else {}), PERFECT)
    if platform == "github":
        report = on_platform("python", "check.pyz", "--report=github", cwd=checkout).stdout
    else:
        on_platform("python", write(root / "bundle", bundle) / "autograder.py", cwd=checkout)
        report = (checkout / "release-body.md").read_text()
    assert "Score: 101 / 101" in report


def test_games_that_the_platform_has_no_time_for_cost_no_other_points(rubric, tmp_path):
    job = PlatformJob(load_plan(rubric), tmp_path, seconds=0)
    result = job.grade(lambda grader: grader.grade_files({"agent.py": PERFECT["agent.py"].encode()}))
    assert (result.score, result.status) == (21, Status.NEEDS_REVIEW)
    assert result.checks[-1].verdict is Verdict.SKIPPED


def test_an_opponent_must_run_on_the_platforms_python(tmp_path):
    rubric = duel(tmp_path, MATCHES, rivals=f"{RIVALS}def unused():\n    import tomllib\n")
    with pytest.raises(UsageError, match=r"rivals.py, line 4: .* needs Python 3.11"):
        assemble(rubric, "gradescope")
