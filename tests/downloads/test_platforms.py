import io

import pytest

from grader.errors import UsageError
from grader.model.result import Submitter
from tests.downloads.layouts import read, write_folder, write_zip

OLD, NEW, TREE = b"class Nim: old = 1\n", b"class Nim: new = 1\n", b"class GameTree: x = 1\n"


def test_canvas(download):
    found, by_id = download(
        {
            "quillada_LATE_4021_88317_nim-1.py": NEW,
            "quillada_LATE_4021_88001_nim.py": OLD,
            "quillada_LATE_4021_88318_part-1.py": "a",
            "quillada_LATE_4021_88319_part-2.py": "b",
            "quillada_4099_88400_lab_2_1_nim.py": NEW,
            "øddsockzoë_4022_text.html": "<p>hi</p>",
            "LATE_anon_aB3xZ_88500_nim.py": NEW,
            "my notes.txt": "",
        }
    )
    assert found.platform == "canvas"
    assert {student for student, _ in by_id.values()} == {
        Submitter("4021", "quillada", late=True),
        Submitter("4099", "quillada"),
        Submitter("4022", "øddsockzoë"),
        Submitter("aB3xZ", "anon", late=True),
    }
    work = by_id["4021"][1]
    assert work.files == {"nim-1.py": NEW, "part-1.py": b"a", "part-2.py": b"b"}
    assert work.notes == ("Used 'nim-1.py', which was uploaded after 'nim.py'.",)
    assert list(by_id["4099"][1].files) == ["lab_2_1_nim.py"]
    assert found.notices == ("Left out 'my notes.txt': it is not named as Canvas names submissions.",)


def test_one_stray_file_does_not_hide_a_download_of_one(download):
    found, by_id = download({"quillada_4021_1_nim.py": NEW, "solution.py": NEW, "grades.csv": ""})
    assert (found.platform, list(by_id), len(found.notices)) == ("canvas", ["4021"], 2)


def test_moodle(download):
    found, by_id = download(
        {
            "Ada Quill_5512_assignsubmission_file/lab/nim.py": NEW,
            "Ada Quill_5512_assignsubmission_onlinetext/onlinetext.html": "hi",
            "Ada Quill_5513_assignsubmission_file_/nim.py": OLD,
            "Zoë Oddsock_5514_assignsubmission_file_my_1_2_nim.py": NEW,
            "Default group_assignsubmission_file/nim.py": NEW,
        }
    )
    assert (found.platform, found.notices) == ("moodle", ())
    assert {identity: (student.name, list(work.files)) for identity, (student, work) in by_id.items()} == {
        "5512": ("Ada Quill", ["lab/nim.py", "onlinetext.html"]),
        "5513": ("Ada Quill", ["nim.py"]),
        "5514": ("Zoë Oddsock", ["my_1_2_nim.py"]),
        "Default group": ("Default group", ["nim.py"]),
    }


def test_blackboard(download):
    ada, basil = "Nim_Lab 2_a_quill_attempt_2026-10-0", "Nim_Lab 2_b_fern_Versuch_2026-10-05-09-00-00"
    found, by_id = download(
        {
            f"{ada}4-23-00-00.txt": "Name: Ada Quill (a_quill)\r\nAssignment: Nim_Lab 2\r\n",
            f"{ada}4-23-00-00_nim.py": OLD,
            f"{ada}4-23-00-00_gametree.py": TREE,
            f"{ada}5-13-05-09_nim.py": NEW,
            f"{basil}_notes_1.txt": "mine",
            "Nim_Lab 2_cleo_attempt_2026-10-05-09-00-00.txt": "Name: Cleo Marzipan (cleo)\n",
        }
    )
    assert (found.platform, found.notices) == ("blackboard", ())
    student, work = by_id["a_quill"]
    assert student == Submitter("a_quill", "Ada Quill", submitted="2026-10-05T13:05:09", username="a_quill")
    assert work.files == {"nim.py": NEW, "gametree.py": TREE}
    assert work.doubts == (
        "Took 'gametree.py' from the upload of 2026-10-04 23:00, as the newest upload has no such file.",
    )
    assert by_id["b_fern"][1].files == {"notes_1.txt": b"mine"}
    assert by_id["cleo"][1].refusal == "No file was handed in."


def test_brightspace_usernames_survive_a_student_with_a_single_name(download):
    people = ("aquill Ada Quill", "bfern Basil Fern", "cleo7 Cleo")
    _, by_id = download({f"{n}-2 - {who} - Oct 5, 2026 105 PM/nim.py": NEW for n, who in enumerate(people)})
    found = [(student.username, student.name) for student, _ in by_id.values()]
    assert found == [("aquill", "Ada Quill"), ("bfern", "Basil Fern"), ("cleo7", "Cleo")]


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
        ("Feb 30, 2026 105 PM", None),
    ],
)
def test_brightspace_times(download, text, moment):
    _, by_id = download({f"7301-2204 - Ada Quill - {text}/nim.py": NEW})
    assert by_id["7301"][0].submitted == moment


METADATA = """---
submission_1:
  :submitters:
  - :name: Ada Quill
    :sid: 0123
    :email: ada@school.example
  - :name: Basil Fern
    :sid: '77'
  :created_at: &1 2026-10-05 13:05:09.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: 3
submission_2:
  :submitters:
  - :name: No
    :sid:
    :email: no@school.example
  :created_at: *1
submission_3:
  :submitters:
  - {":name": Cleo, ":sid": none, ":email": c@school.example}
submission_4:
  :submitters:
  - {":name": Dario, ":sid": none, ":email": d@school.example}
"""


def test_gradescope(download):
    files = {f"submission_{number}/nim.py": NEW for number in (1, 2, 3, 9)}
    found, by_id = download(files | {"submission_metadata.yml": METADATA})
    when = "2026-10-05T13:05:09+00:00"
    members = (Submitter("0123", "Ada Quill", email="ada@school.example"), Submitter("77", "Basil Fern"))
    assert [student for student, _ in by_id.values()] == [
        Submitter("0123", "Ada Quill and Basil Fern", submitted=when, members=members),
        Submitter("c@school.example", "Cleo", email="c@school.example"),
        Submitter("no@school.example", "No", submitted=when, email="no@school.example"),
    ]
    assert "'submission_4' for Dario" in found.notices[0]
    assert "'submission_9/': submission_metadata.yml does not say whose it is" in found.notices[1]


def test_damaged_gradescope_metadata_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"submission_metadata\.yml is damaged"):
        read(write_folder(tmp_path, {"submission_metadata.yml": "a: [", "a/nim.py": NEW}))


def attempts(tmp_path, earlier, newest):
    files = {
        f"1-2 - Ada - Oct {day}, 2026 105 PM/{name}": content
        for day, upload in ((9, earlier), (10, newest))
        for name, content in upload.items()
    }
    return read(write_folder(tmp_path, files))[1]["1"][1]


def test_attempts_are_compared_inside_their_archives(tmp_path):
    zipped = write_zip(io.BytesIO(), {"lab/nim.py": OLD, "lab/gametree.py": TREE, "lab/toys.py": ""})
    work = attempts(tmp_path, {"lab.zip": zipped.getvalue()}, {"nim.py": NEW})
    assert work.files == {"nim.py": NEW, "gametree.py": TREE}
    assert len(work.doubts) == 1


def test_an_earlier_file_never_displaces_newer_work_under_another_name(tmp_path):
    work = attempts(tmp_path, {"nim.py": OLD, "gametree.py": TREE}, {"fixed.py": NEW})
    assert work.files == {"fixed.py": NEW, "gametree.py": TREE}
    assert "Left out 'nim.py'" in work.doubts[1]
