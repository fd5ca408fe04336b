"""Each bundle but Gradescope's, laid out as its platform would and run by its own scripts."""

import json
import os
import shutil
import uuid
import zipfile

import pytest
import yaml

from grader.selfcheck.archive import zipped
from tests.platforms.students import protections_here, prying
from tests.selfcheck.course import HIDDEN_CASE, SOLUTION, WRONG, run, write


def break_plan(path):
    path.write_text(path.read_text().replace(":Equal", ":UnheardOf"))


@pytest.fixture
def prairielearn(bundle, root, on_platform):
    question = bundle("prairielearn")
    options = json.loads((question / "info.json").read_text())["externalGradingOptions"]
    shutil.copytree(question / "tests", root / "grade" / "tests")

    def submit(files):
        write(root / "grade" / "student", files)
        assert on_platform(f"{root}{options['entrypoint']}").returncode == 0
        return json.loads((root / "grade" / "results" / "results.json").read_text())

    return submit


def test_prairielearn_question(bundle):
    question = bundle("prairielearn")
    info = json.loads((question / "info.json").read_text())
    assert str(uuid.UUID(info["uuid"])) == info["uuid"]
    assert (info["type"], info["gradingMethod"]) == ("v3", "External")
    assert 120 < info["externalGradingOptions"]["timeout"] <= 600
    assert 'file-name="sums-handout.zip"' in (question / "question.html").read_text()
    assert "check.pyz" in zipfile.ZipFile(question / "clientFilesQuestion" / "sums-handout.zip").namelist()


def test_prairielearn_scores_a_fraction_and_keeps_hidden_cases_back(prairielearn):
    results = prairielearn({"sums.py": WRONG})
    assert (results["gradable"], results["score"]) == (True, 0.3)
    assert HIDDEN_CASE not in json.dumps(results)


def test_prairielearn_keeps_student_code_out(prairielearn, root):
    if "filesystem" not in protections_here():
        pytest.skip("this machine cannot confine code")
    code = prying([root / "grade/tests/plan.json"], [root / "grade/results/results.json"])
    assert prairielearn({"work.zip": zipped({"sums.py": code.encode()})})["score"] == 1


def test_prairielearn_charges_no_attempt_for_no_work_or_for_our_failure(prairielearn, root):
    empty = prairielearn({})
    break_plan(root / "grade" / "tests" / "plan.json")
    failed = prairielearn({"sums.py": SOLUTION})
    assert empty.keys() == failed.keys() == {"gradable", "format_errors"}
    assert (empty["gradable"], failed["gradable"]) == (False, False)
    assert "empty" in str(empty["format_errors"])
    assert "not a fault in your work" in str(failed["format_errors"])


def test_classroom50(bundle, root, on_platform):
    grading = shutil.copytree(bundle("classroom50"), root / "bundle")
    outside = write(root, {"outside": "untouched"}) / "outside"
    checkout = write(root / "checkout", {"sums.py": WRONG, "json.py": "1 / 0", "release-body.md/x": ""})
    (checkout / "result.json").symlink_to(outside)
    done = on_platform("python", grading / "autograder.py", cwd=checkout, CLASSROOM="cs1", ASSIGNMENT="lab")
    result = json.loads((checkout / "result.json").read_text())
    assert done.returncode == 0
    assert (result["schema"], result["classroom"], result["assignment"]) == (
        "classroom50/result/v1",
        "cs1",
        "lab",
    )
    assert (result["score"], result["max-score"]) == (20, 60)
    assert [test["passed"] for test in result["tests"]] == [False, True]
    assert "Score: 2 / 6" in (checkout / "release-body.md").read_text()
    assert outside.read_text() == "untouched"

    break_plan(grading / "plan.json")
    assert on_platform("python", grading / "autograder.py", cwd=checkout).returncode == 3
    assert not (checkout / "result.json").exists()


@pytest.fixture
def autolab(bundle, root, on_platform):
    job = shutil.copytree(bundle("autolab"), root / "autolab")
    job.chmod(0o755)
    (job / "autograde-Makefile").rename(job / "Makefile")
    return lambda files: on_platform("make", cwd=write(job, files))


@pytest.mark.parametrize(
    ("files", "scores"),
    [
        ({"handin.zip": zipped({"lab/sums.py": SOLUTION.encode()})}, {"double": 7, "negate": 3}),
        ({"handin.zip": WRONG, "settings.json": "{}"}, {"double": 0, "negate": 3}),
        ({"handin.zip": ""}, {"double": 0, "negate": 0}),
    ],
)
def test_autolab_ends_with_the_scores(autolab, files, scores):
    done = autolab(files)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout.splitlines()[-1]) == {"scores": scores}
    assert HIDDEN_CASE not in done.stdout


def test_autolab_keeps_student_code_out(autolab, root):
    if "filesystem" not in protections_here():
        pytest.skip("this machine cannot confine code")
    code = prying([root / "autolab/autograde.tar", root / "autolab/autograde/plan.json"])
    assert autolab({"sums.py": code}).stdout.endswith('{"scores": {"double": 7, "negate": 3}}\n')


def test_the_github_workflow_annotates_and_fails_until_the_work_is_right(bundle, root, on_platform):
    checkout = shutil.copytree(bundle("github"), root / "checkout")
    workflow = yaml.safe_load((checkout / ".github/workflows/check.yml").read_text())
    (script,) = (step["run"] for step in workflow["jobs"]["check"]["steps"] if "run" in step)

    def push(code):
        write(checkout, {"sums.py": code})
        return on_platform("bash", "-ec", script, cwd=checkout, GITHUB_STEP_SUMMARY=root / "summary")

    wrong, right = push(WRONG), push(SOLUTION)
    assert (wrong.returncode, right.returncode) == (1, 0)
    assert wrong.stdout.startswith("::error file=sums.py,line=2,title=double() doubles::")
    assert right.stdout == "::notice title=sums::Score: 6 / 6\n"
    assert "Score: 2 / 6" in (root / "summary").read_text()


def test_the_github_workflow_passes_actionlint(bundle):
    if not shutil.which("actionlint") and not os.environ.get("CI"):
        pytest.skip("actionlint is not installed")
    done = run("actionlint", bundle("github") / ".github/workflows/check.yml")
    assert (done.returncode, done.stdout) == (0, "")
