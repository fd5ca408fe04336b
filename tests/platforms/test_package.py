import io
import shutil
import sys
import tarfile
import time
from dataclasses import replace

import pytest

from grader.errors import UsageError
from grader.grading.planning import load_plan
from grader.model.result import Status
from grader.platforms import NAMES, job, program
from grader.platforms.bundle import assemble, write_bundle
from grader.selfcheck.frozen import thaw
from tests.selfcheck.course import HIDDEN_CASE, RUBRIC, SOLUTION, run, write, write_course
from tests.selfcheck.looking import all_text, drawn_with, unmet_imports, unzipped


def package(rubric, platform, out, *more, **settings):
    return run(
        sys.executable,
        "-m",
        "grader",
        "package",
        rubric,
        "--platform",
        platform,
        "--out",
        out,
        *more,
        **settings,
    )


def test_the_command_writes_the_zip_and_replaces_it_only_when_forced(rubric, tmp_path):
    out = write(tmp_path, {"upload.zip": "an earlier one"}) / "upload.zip"
    refused = package(rubric, "gradescope", out)
    assert (refused.returncode, out.read_text()) == (2, "an earlier one")
    done = package(rubric, "gradescope", out, "--force", "--seed", "chosen")
    assert (done.returncode, done.stdout) == (0, f"{out}\n")
    assert "give it 10 points" in done.stderr
    assert drawn_with("chosen") in unzipped(out.read_bytes())["plan.json"].decode()


def test_an_unsound_rubric_is_not_packaged(tmp_path):
    rubric = write_course(tmp_path)
    write(tmp_path, {"student_template/sums/sums.py": SOLUTION})
    done = package(rubric, "github", tmp_path / "out")
    assert done.returncode == 1
    assert "skeleton" in done.stderr
    assert not (tmp_path / "out").exists()


def test_an_installed_copy_packs_none_of_the_solutions_inside_it(rubric, tmp_path, pytestconfig):
    checkout, installed = pytestconfig.rootpath, tmp_path / "site" / "grader"
    shutil.copytree(checkout / "grader", installed)
    for name in ("reference", "rubrics", "student_template"):
        shutil.copytree(checkout / name, installed / name)
    done = package(rubric, "classroom50", tmp_path / "out", cwd=installed.parent)
    assert done.returncode == 0
    packed = unzipped((tmp_path / "out" / "grader.pyz").read_bytes())
    assert packed.keys() == unzipped(program.program("classroom50")).keys()


@pytest.mark.parametrize("platform", NAMES)
def test_what_students_can_read_holds_no_secret(rubric, platform):
    files, _ = assemble(rubric, platform, "chosen")
    if platform == "autolab":
        with tarfile.open(fileobj=io.BytesIO(files["autograde.tar"])) as archive:
            files = {entry.name: archive.extractfile(entry).read() for entry in archive}
    secrets = ["solution-secret", "n * n", HIDDEN_CASE, drawn_with("chosen")]
    text = all_text(files)
    assert [secret for secret in secrets if secret in text] == (
        [] if platform in ("github", "classroom50") else secrets
    )
    downloads = all_text({name: data for name, data in files.items() if name.startswith("clientFiles")})
    assert not any(secret in downloads for secret in secrets)


@pytest.mark.parametrize("platform", ["gradescope", "prairielearn", "classroom50", "autolab"])
def test_the_program_is_complete_and_carries_its_licences(platform):
    files = unzipped(program.program(platform))
    assert unmet_imports(files) == set()
    assert {"charset_normalizer/api.py", "licences/charset_normalizer/LICENSE"} <= files.keys()
    assert {"pyseccomp.py", "py_landlock/__init__.py"} <= files.keys()
    assert {"licences/pyseccomp/LICENSE", "licences/py_landlock/LICENSE"} <= files.keys()


def test_the_same_rubric_gives_the_same_bytes(rubric, bundle):
    assert (
        assemble(rubric, "autolab")[0]["autograde.tar"] == (bundle("autolab") / "autograde.tar").read_bytes()
    )


def test_the_instructor_hears_of_what_the_platform_changes(monkeypatch, tmp_path):
    limits = "total_seconds = 900\nmemory_mb = 1024\ncpu_seconds"
    late = '[late]\ndue = "2027-02-14T23:59:00"\npercent = 10\n'
    rubric = write_course(tmp_path, RUBRIC.replace("cpu_seconds", limits) + late)
    monkeypatch.setenv("TZ", "UTC")
    with pytest.raises(UsageError, match="depends on the course's time zone"):
        assemble(rubric, "gradescope")
    monkeypatch.setenv("TZ", "Europe/Berlin")
    files, advice = assemble(rubric, "gradescope")
    plan = thaw(unzipped(files["autograder.zip"])["plan.json"]).plan
    assert (plan.limits.total_seconds, plan.late.timezone) == (560, "Europe/Berlin")
    for words in ("gets 560 s", "1224 MB", "this machine's: Europe/Berlin"):
        assert words in " ".join(advice)
    advice = " ".join(assemble(rubric, "autolab")[1])
    for words in ("gets 140 s", "penalty is not applied", "double (7), negate (3)"):
        assert words in advice


def test_a_public_bundle_needs_a_visible_check(tmp_path):
    hidden = "double.small.hidden = true\nnegate.small.hidden = true\n"
    rubric = write_course(tmp_path, RUBRIC + hidden)
    with pytest.raises(UsageError, match="only the visible checks"):
        assemble(rubric, "classroom50")
    with pytest.raises(UsageError, match="Choose from gradescope"):
        write_bundle(rubric, "moodle", tmp_path)


def test_a_stall_of_ours_ends_in_time_with_no_score(rubric, tmp_path, monkeypatch):
    monkeypatch.setattr(job, "SPARE_SECONDS", 0)
    plan = load_plan(rubric)
    plan = replace(plan, limits=replace(plan.limits, total_seconds=0.2))
    result = job.PlatformJob(plan, tmp_path, plan.limits.total_seconds).grade(lambda grader: time.sleep(60))
    assert (result.status, result.score) == (Status.GRADER_ERROR, None)
    assert "ran out of time" in result.notes[0]
