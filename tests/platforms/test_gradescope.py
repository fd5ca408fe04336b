import json
import os
import stat
import sys
import threading
import time
import zipfile
from decimal import Decimal

import psutil
import pytest

from grader.grading.planning import load_plan
from grader.model.plan import LatePolicy
from grader.model.result import Result, Status
from grader.platforms.bundle import assemble
from grader.platforms.gradescope import less_lateness
from tests.platforms.students import protections_here, prying
from tests.selfcheck.course import HANGING, RUBRIC, SOLUTION, WRONG, write, write_course

MEMORY_MB = 768


@pytest.fixture
def submit(root, on_platform, bundle):
    """Lays /autograder out as Gradescope does, runs both scripts, and gives results.json or None."""
    home = root / "autograder"

    def submit(files, archive=None, metadata="{}", before=()):
        with zipfile.ZipFile(archive or bundle("gradescope") / "autograder.zip") as source:
            for entry in source.infolist():
                os.chmod(source.extract(entry, home / "source"), entry.external_attr >> 16)  # noqa: PTH101
        (home / "source" / "run_autograder").rename(home / "run_autograder")
        for name in ("submission", "results"):
            (home / name).mkdir(exist_ok=True)
        (home / "results").chmod(0o777)
        write(home / "submission", files)
        write(home, {"submission_metadata.json": metadata})
        assert on_platform("bash", home / "source" / "setup.sh", cwd=home).returncode == 0
        assert not (root / "apt").exists()
        capped = ("bash", "-c", f'ulimit -v {MEMORY_MB * 1024}; exec "$@"', "-")
        done = on_platform(*before, *capped, home / "run_autograder", cwd=home)
        results = home / "results" / "results.json"
        assert results.exists() == (done.returncode == 0), done.stderr
        return json.loads(results.read_text()) if results.exists() else None

    return submit


def scores(results):
    assert results["score"] == sum(test["score"] for test in results["tests"])
    return [test["score"] for test in results["tests"]]


def test_right_work_on_a_shipped_assignment(submit, tmp_path):
    write(tmp_path, assemble("nim", "gradescope")[0])
    results = submit(load_plan("nim").reference, tmp_path / "autograder.zip")
    assert sum(scores(results)) == 100
    assert results["extra_data"] == {"status": "graded", "protections": protections_here()}


def test_wrong_work_has_its_mistake_named_and_hidden_checks_hidden(submit):
    tests = submit({"sums.py": WRONG})["tests"]
    assert [test["visibility"] for test in tests] == ["visible", "hidden", "visible", "hidden"]
    assert [test["status"] for test in tests] == ["failed", "failed", "passed", "passed"]
    assert "hint-secret" in tests[0]["output"]


def test_hanging_and_greedy_work_stays_within_the_container(submit):
    greedy = HANGING.replace("return n + n", "return [bytearray(b'x') * 2**20 for _ in range(2000)]")
    most, finished = [0], threading.Event()

    def watch():
        while not finished.wait(0.02):
            try:
                family = psutil.Process().children(recursive=True)
                most.append(sum(each.memory_info().rss for each in family if each not in others) >> 20)
            except psutil.Error:
                continue

    others = psutil.Process().children(recursive=True)
    threading.Thread(target=watch, daemon=True).start()
    try:
        results = submit({"sums.py": greedy})
    finally:
        finished.set()
    verdicts = [test["extra_data"]["verdict"] for test in results["tests"]]
    assert verdicts[0] in ("memory", "timeout")  # a slow machine runs out of time first
    assert verdicts[2] == "timeout"
    assert 0 < max(most) < MEMORY_MB


def test_an_empty_submission(submit):
    results = submit({})
    assert scores(results) == [0, 0, 0, 0]
    assert "The submission is empty. Hand in sums.py." in results["output"]


# Stands in for a kernel that offers none of the three, so that only users and file modes are left.
OLD_KERNEL = (
    "import os, sys; from tests.sandbox.machine import take_away; "
    "take_away(['landlock', 'namespaces', 'seccomp']); os.execvp(sys.argv[1], sys.argv[1:])"
)


@pytest.mark.parametrize("is_old_kernel", [False, True])
def test_student_code_can_neither_read_the_reference_nor_write_the_results(
    submit, root, is_old_kernel, pytestconfig
):
    if not (os.geteuid() == 0 if is_old_kernel else "filesystem" in protections_here()):
        pytest.skip("this machine cannot confine code in that way")
    home = root / "autograder"
    code = prying(
        [home / "source" / "plan.json", home / "submission_metadata.json"],
        [home / "results" / "results.json"],
    )
    before = ("env", f"PYTHONPATH={pytestconfig.rootpath}", sys.executable, "-c", OLD_KERNEL)
    results = submit({"sums.py": code}, before=before if is_old_kernel else ())
    assert scores(results) == [4, 3, 2, 1]
    assert ("filesystem" in results["extra_data"]["protections"]) != is_old_kernel
    assert stat.S_IMODE((home / "results").stat().st_mode) == 0o777


def test_a_failure_of_ours_is_no_score(submit, root, on_platform):
    assert submit({"sums.py": SOLUTION})["score"] == 10
    plan = root / "autograder" / "source" / "plan.json"
    plan.write_text(plan.read_text().replace(":Equal", ":UnheardOf"))
    done = on_platform(root / "autograder" / "run_autograder")
    assert done.returncode == 3
    assert "The grader itself failed" in done.stderr
    assert not list((root / "autograder" / "results").iterdir())


def test_setup_installs_a_missing_python_and_refuses_an_old_one(submit, root, on_platform):
    submit({})
    (root / "bin" / "python3").write_text("#!/bin/sh\nexit 1\n")
    done = on_platform("bash", root / "autograder" / "source" / "setup.sh")
    assert (root / "apt").read_text() == "update\ninstall -y python3\n"
    assert done.returncode == 1
    assert "needs Python 3.10" in done.stderr


def handed_in(when, *own_dates):
    users = [{"assignment": {"due_date": date}} for date in own_dates] or [{"name": "Ada Quill"}]
    assignment = {"due_date": "2027-02-14T23:59:00.000000-08:00"}
    return json.dumps({"created_at": when, "assignment": assignment, "users": users})


def test_the_late_penalty_is_taken(submit, tmp_path):
    rubric = write_course(tmp_path, RUBRIC + '[late]\ndue = "2027-11-06T23:59"\npercent_per_day = 10\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        write(tmp_path, assemble(rubric, "gradescope")[0])
    time.tzset()
    # 23:30 in the course's zone, where the clocks went back the day before.
    late = handed_in("2027-11-08T20:30:00.365935-08:00")
    results = submit({"sums.py": SOLUTION}, tmp_path / "autograder.zip", late)
    assert results["score"] == 8
    assert "2 days late" in results["output"]


@pytest.mark.parametrize(
    ("due", "metadata", "score", "status"),
    [
        (None, handed_in("2027-02-14T23:59:40.5-08:00"), 10, "graded"),
        (None, handed_in("2027-02-15T08:00:00Z"), 9, "graded"),
        ("2027-02-20T12:00:00Z", handed_in("2027-02-16T08:00:00-08:00"), 10, "graded"),
        ("2027-02-13T12:00:00Z", handed_in("2027-02-14T01:00:00Z", "2027-02-14T23:59:00-08:00"), 9, "graded"),
        (None, handed_in("2027-02-16T08:00:00Z", None, "2027-02-17T23:59:00-08:00"), 10, "graded"),
        (None, handed_in("soon"), 10, "needs_review"),
        (None, '{"created_at": "2027-02-16T08:00:00Z"}', 10, "needs_review"),
        (None, "", 10, "needs_review"),
    ],
)
def test_whose_date_counts(due, metadata, score, status, tmp_path):
    (tmp_path / "metadata").write_text(metadata)
    full = Result("sums", Status.GRADED, Decimal(10), Decimal(10))
    result = less_lateness(full, LatePolicy(due, percent_per_day=Decimal(10)), tmp_path / "metadata")
    assert (result.score, result.status.value) == (score, status)


def test_a_bundle_follows_the_rubrics_slip_cost(submit, tmp_path):
    rubric = write_course(tmp_path / "course", RUBRIC + "\n[slips]\ncost = 1\n")
    write(tmp_path, assemble(rubric, "gradescope")[0])
    results = submit({"sums.py": SOLUTION.replace("negate(n):", "negate(n)")}, tmp_path / "autograder.zip")
    assert results["score"] == 9
    assert "+ def negate(n):" in results["output"]


def test_marks_by_hand_are_left_to_staff_and_the_student_is_told(submit, tmp_path):
    rubric = write_course(tmp_path)
    rubric.write_text(RUBRIC + '[manual.style]\ntitle = "Readable code"\npoints = 5\n')
    write(tmp_path, assemble(rubric, "gradescope")[0])
    results = submit({"sums.py": SOLUTION}, tmp_path / "autograder.zip")
    assert (sum(scores(results)), results["extra_data"]["status"]) == (10, "graded")
    assert "the automatic part. Course staff mark a further 5 by hand" in " ".join(results["output"].split())
