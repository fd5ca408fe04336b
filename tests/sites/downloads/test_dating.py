"""Which upload's time a submission takes."""

import pytest

from tests.intake.samples import NIM, TREE
from tests.sites.layouts import read, write_folder


def blackboard(day, name):
    return f"Lab_ada_attempt_2027-03-0{day}-10-00-00_{name}"


def brightspace(day, name):
    return f"7-9 - Ada Quill - Mar {day}, 2027 1000 AM/{name}"


def gradescope(day, name):
    return f"submission_{day}/{name}"


def canvas(day, name):
    return f"quillada_{'LATE_' * (day > 1)}7_88{day}_{name}"


def metadata(*times):
    record = "submission_{}:\n  :submitters:\n  - :sid: '7'\n  :created_at: {}\n"
    return {"submission_metadata.yml": "".join(record.format(*each) for each in enumerate(times, 1))}


@pytest.mark.parametrize("site", [blackboard, brightspace, gradescope, canvas])
@pytest.mark.parametrize(
    ("name", "content", "is_late"),
    [
        ("report.pdf", "%PDF-", False),
        ("test_mine.py", "import nim\n", False),
        ("gametree.py", TREE, True),
        ("tools.py", "SIZE = 3\n", True),
        ("nim.py", NIM + "# tidied\n", True),
    ],
)
def test_the_newest_upload_with_graded_code_counts(tmp_path, site, name, content, is_late):
    files = {site(1, "nim.py"): "import tools\n" + NIM, site(3, name): content}
    if site is gradescope:
        files |= metadata("2027-03-01 10:00:00 UTC", "", "2027-03-03 06:00:00 -0400")
    [(_, work)] = read(write_folder(tmp_path, files))[1].values()
    assert (work.dated_by.late or "03-03" in (work.dated_by.submitted or "")) == is_late
    if name == "report.pdf":
        assert not work.doubts


def test_a_later_archive_that_cannot_be_read_is_still_doubted(tmp_path):
    files = {blackboard(1, "nim.py"): NIM, blackboard(3, "lab.rar"): "Rar!\x1a"}
    assert read(write_folder(tmp_path, files))[1]["ada"][1].doubts


def test_uploads_keep_their_order_when_the_clocks_go_back(tmp_path):
    files = {gradescope(1, "nim.py"): "old", gradescope(2, "nim.py"): "new"}
    files |= metadata("2027-11-07 01:50:00 -04:00", "2027-11-07 01:10:00 -05:00")
    assert read(write_folder(tmp_path, files))[1]["7"][1].files == {"nim.py": b"new"}
