import pytest

from grader.model.result import Submitter
from tests.sites.layouts import NEW, OLD, read, write_folder


def test_brightspace_usernames_survive_a_student_with_a_single_name(download):
    people = ("aquill Ada Quill", "bfern Basil Fern", "cleo7 Cleo")
    _, by_id = download({f"{n}-2 - {who} - Oct 5, 2026 105 PM/nim.py": NEW for n, who in enumerate(people)})
    found = [(student.username, student.name) for student, _ in by_id.values()]
    assert found == [("aquill", "Ada Quill"), ("bfern", "Basil Fern"), ("cleo7", "Cleo")]


@pytest.mark.parametrize("who", ["N0123456 - Ada Quill-", "N0123456 - Ada Quill -", "N0123456 Ada Quill -"])
def test_brightspace_with_a_username(tmp_path, who):
    _, by_id = read(write_folder(tmp_path, {f"7301-2204 - {who} 12 March 2019 1359 - nim.py": NEW}))
    student, work = by_id["7301"]
    assert student == Submitter("7301", "Ada Quill", submitted="2019-03-12T13:59:00", username="N0123456")
    assert list(work.files) == ["nim.py"]


def test_brightspace(download):
    found, by_id = download(
        {
            "7301-2204 - Ada Quill - Oct 5, 2026 1105 AM/nim.py": OLD,
            "7301-2204 - Ada Quill - Oct 5, 2026 105 PM/Nim (2).py": NEW,
            "7302-2204 - bfern - Basil Fern-Whistle - Oct 6, 2026 1201 AM - lab 2026 - nim.py": NEW,
            "7303-2204 - Cleo Marzipan - 05.10.2026 1305/nim.py": NEW,
            "7303-2204 - Cleo Marzipan - 06.09.2026 1305/nim.py": OLD,
            "index.html": "",
        }
    )
    assert (found.platform, found.notices) == ("brightspace", ())
    student, work = by_id["7301"]
    assert (student.submitted, work.files, work.doubts) == ("2026-10-05T13:05:00", {"Nim (2).py": NEW}, ())
    student, work = by_id["7302"]
    assert student == Submitter(
        "7302", "Basil Fern-Whistle", submitted="2026-10-06T00:01:00", username="bfern"
    )
    assert list(work.files) == ["lab 2026 - nim.py"]
    assert "may not be the newest upload" in by_id["7303"][1].doubts[0]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("Oct 5, 2026 1205 PM", "2026-10-05T12:05:00"),
        ("Oct 5, 2026 1_05\u202fPM", "2026-10-05T13:05:00"),
        ("5 October, 2026 1305", "2026-10-05T13:05:00"),
        ("5 août 2026 9 h 05", "2026-08-05T09:05:00"),
        ("2026-10-05 105 p.m.", "2026-10-05T13:05:00"),
        ("Monday, 5 October 2026, 1:05 PM", "2026-10-05T13:05:00"),
        ("martedì, 6 ottobre 2026, 00:05", "2026-10-06T00:05:00"),
        ("martes, 6 de octubre de 2026, 13:05", "2026-10-06T13:05:00"),
        ("7 juill. 2026 11 h 05", "2026-07-07T11:05:00"),
        ("maanantai, 28. joulukuuta 2026, 22.05", "2026-12-28T22:05:00"),
        ("Feb 30, 2026 105 PM", None),
        ("Oct 5, 2026 2505", None),
        ("05.10.2026 1305", None),
        ("2026-13-05 1305", None),
        ("5 listopada 2026 1305", None),
    ],
)
def test_brightspace_times(download, text, moment):
    _, by_id = download({f"7301-2204 - Ada Quill - {text}/nim.py": NEW})
    assert by_id["7301"][0].submitted == moment
