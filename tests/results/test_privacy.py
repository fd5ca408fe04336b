"""Grades and solutions are for staff, and no command writes over what it was given."""

import os
import stat
import zipfile

import pytest

from grader import export_grades
from grader.errors import UsageError
from grader.review.server import page_that_leads_to
from tests.batch.classes import RIGHT
from tests.command import grader
from tests.sites.layouts import write_folder

pytestmark = pytest.mark.usefixtures("no_worker_processes")


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.rglob("*"))}


def test_nobody_else_can_read_the_results_or_the_upload(course):
    course.home.chmod(0o755)
    course.out = course.home / "new"
    course.run()
    (course.out / "scores.csv").write_text("edited")
    upload, feedback = course.home / "upload.csv", course.home / "feedback.zip"
    export_grades(course.out, "canvas", upload, feedback=feedback)
    assert modes(course.out) | modes(upload) | modes(feedback) == {0o700, 0o600}


@pytest.mark.parametrize(("prepared", "out"), [(0o2775, "staff/new"), (0o770, "staff")])
def test_a_folder_for_a_staff_group_keeps_its_rights(course, prepared, out):
    staff = course.home / "staff"
    staff.mkdir()
    group = 4242 if os.geteuid() == 0 else os.getegid()
    os.chown(staff, -1, group)
    staff.chmod(prepared)
    course.out = course.home / out
    course.run()
    assert modes(course.out) == {0o2770, 0o660}
    assert {path.stat().st_gid for path in course.out.rglob("*")} == {group}


def test_the_browser_gets_the_desks_address_from_a_private_file(course):
    with page_that_leads_to("http://127.0.0.1:1/secret/", course.out) as page:
        assert "secret" not in str(page)
        assert (modes(page), "url=http://127.0.0.1:1/secret/" in page.read_text()) == ({0o600}, True)
    assert not page.exists()


@pytest.mark.parametrize("out", ["roster.csv", "class/quillada_1_10_nim.py", "o.csv", "link.csv", "old.zip"])
def test_an_export_replaces_no_input(course, out):
    write_folder(course.home, {"o.csv": "id,change\n1,-1\n"})
    (course.home / "link.csv").symlink_to("roster.csv")
    with zipfile.ZipFile(course.home / "old.zip", "w") as download:
        download.writestr("ada.py", "")
    grader("batch", "nim", "class", "--out", "out", "--no-repairs", "--overrides", "o.csv", cwd=course.home)
    course.run()
    before = (course.home / out).read_bytes()
    with pytest.raises(UsageError, match=r"would replace|perhaps the download"):
        export_grades(course.out, "canvas", course.home / out)
    assert (course.home / out).read_bytes() == before


def test_a_batch_replaces_no_input(course):
    with pytest.raises(UsageError, match=r"scores\.csv is an input"):
        course.run(roster=course.out / "scores.csv")


def test_a_report_replaces_no_file_of_a_student_but_does_replace_the_last_report(tmp_path):
    write_folder(tmp_path, {f"ada/{name}": text for name, text in (RIGHT | {"notes.txt": "Mine"}).items()})
    write_folder(tmp_path, {"basil/nim.py": "Mine"})
    for out, status in (
        ("ada/notes.txt", 2),
        ("basil/nim.py", 2),
        ("ada/report.txt", 0),
        ("ada/report.txt", 0),
    ):
        assert grader("grade", "nim", "ada", "--out", out, cwd=tmp_path).returncode == status
    assert (tmp_path / "ada/notes.txt").read_text() == (tmp_path / "basil/nim.py").read_text() == "Mine"
