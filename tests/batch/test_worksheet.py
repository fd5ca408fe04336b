"""Due dates that Moodle's worksheet gives to single students and teams."""

import pytest

from grader.batch.run import grade_batch
from tests.batch.classes import RIGHT, scores
from tests.sites.layouts import write_folder

pytestmark = pytest.mark.usefixtures("no_worker_processes")

HEADER = (
    "Identifier,Full name,Status,Allow submissions from,Due date,Cut-off date,Group,Grade,Maximum Grade,"
    "Grade can be changed,Last modified (submission),Last modified (grade)\n"
)


def october(day):
    return f"{day} October 2026, 11:59 PM"


def row(number, name, submitted, due=5, extension=None, team=""):
    granted = f" - Extension granted until: {october(extension)}" if extension else ""
    status = f"Submitted for grading{granted} -  - "
    dates = f',"{october(due)}",'
    return f'Participant {number},{name},"{status}",{dates},{team},,100,Yes,"{october(submitted)}",-\n'


def test_extensions_and_due_dates_of_a_students_own_both_count(tmp_path):
    rows = [
        row(11, "Ada Quill", submitted=8),
        row(12, "Basil Fern", submitted=8, extension=9),
        row(13, "Cleo Marzipan", submitted=8, due=7),
        row(14, "Dario Thimble", submitted=8, due=6, extension=8),
        row(15, "Edie Nightjar", submitted=5, due=3),
        row(16, "Hugo Larkspur", submitted=8, extension=9, team="Owls"),
        row(17, "Imani Teacup", submitted=8, team="Owls"),
    ]
    handed_in = ("Ada_11", "Basil_12", "Cleo_13", "Dario_14", "Edie_15", "Owls_3")
    work = {f"in/{who}_assignsubmission_file/nim.py": RIGHT["nim.py"] for who in handed_in}
    rubric = 'extends = "nim"\ndrop = ["tree", "minimax"]\n'
    write_folder(tmp_path, work | {"sheet.csv": HEADER + "".join(rows), "one.toml": rubric})

    def percent_taken(due):
        options = {"roster": tmp_path / "sheet.csv", "due": due, "late_penalty_per_day": 10, "jobs": 1}
        grade_batch(tmp_path / "one.toml", tmp_path / "in", tmp_path / "out", **options)
        return {
            id: round(100 - 100 * float(each["score"]) / float(each["max_score"]))
            for id, each in scores(tmp_path / "out").items()
        }

    assert percent_taken("2026-10-05") == {"11": 30, "12": 0, "13": 10, "14": 0, "15": 20, "3": 0}
    # The class is given a day more than Moodle shows.
    assert percent_taken("2026-10-06") == {"11": 20, "12": 0, "13": 10, "14": 0, "15": 0, "3": 0}
