"""The real commands on a tiny assignment."""

import grader as api
from tests.batch.classes import scores
from tests.command import grader
from tests.selfcheck.course import SOLUTION, write_course
from tests.sites.layouts import write_folder

OTHER = "def blur(image):\n    return image\n\ndef crop(image):\n    return image\n"


def test_a_class_of_another_assignment(tmp_path):
    rubric = write_course(tmp_path)
    files = {"ada.py": OTHER, "basil.py": OTHER, "cleo.py": OTHER, "dario.py": SOLUTION, "edie.py": SOLUTION}
    source = write_folder(tmp_path / "class", files)
    shown = grader("batch", rubric, source, "--out", tmp_path / "out", "--jobs", 1).stdout
    alert = "3 of 5 submissions look like the work of another assignment"
    assert shown.index(alert) < shown.index("Scores")
    assert alert in (tmp_path / "out/index.html").read_text()
    done = grader("grade", rubric, source)
    assert (done.returncode, "grader batch" in done.stderr) == (2, True)


def test_a_late_report_costs_nothing(tmp_path):
    name = "Lab_{}_attempt_2027-03-0{}-10-00-00_{}".format
    files = {name("ada", 1, "sums.py"): SOLUTION, name("ada", 3, "report.pdf"): "%PDF-"}
    source = write_folder(tmp_path / "class", files | {name("basil", 3, "sums.py"): SOLUTION})
    options = {"due": "2027-03-01", "late_penalty_per_day": 10, "jobs": 1}
    api.grade_batch(write_course(tmp_path), source, tmp_path / "out", **options)
    rows = [(row["status"], row["score"], row["late"]) for row in scores(tmp_path / "out").values()]
    assert rows == [("graded", "10", ""), ("graded", "8", "yes")]
