import pytest

from grader.model.result import Submitter
from tests.sites.layouts import NEW, OLD, read, write_folder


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


@pytest.mark.parametrize(
    "expected",
    [
        {"team_1_4021_88301_nim.py": ("team_1", "4021", "nim.py")},
        {"team_1_4021_text.html": ("team_1", "4021", "text.html")},
        {"quillada_4021_88301_1_nim.py": ("quillada", "4021", "1_nim.py")},
        {"quillada_4021_88301_20261005_nim.py": ("quillada", "4021", "20261005_nim.py")},
        {
            "team_1_4021_88301_nim.py": ("team_1", "4021", "nim.py"),
            "team_2_LATE_4022_88302_nim.py": ("team_2", "4022", "nim.py"),
            "lab_2026_4023_88303_2_nim.py": ("lab_2026", "4023", "2_nim.py"),
            "fernbasil_4024_88304_04024_nim.py": ("fernbasil", "4024", "04024_nim.py"),
        },
        {
            "team_7_8_9_nim.py": ("team_7", "8", "nim.py"),
            "team_7_8_10_gametree.py": ("team_7", "8", "gametree.py"),
        },
        {
            "quillada_7_301_2026_nim.py": ("quillada", "7", "2026_nim.py"),
            "fernbasil_8_302_2026_nim.py": ("fernbasil", "8", "2026_nim.py"),
        },
    ],
)
def test_canvas_tells_a_groups_number_from_a_users_and_a_files(tmp_path, expected):
    found, by_id = read(write_folder(tmp_path, dict.fromkeys(expected, NEW)))
    files = {(who.name, who.id, file) for who, work in by_id.values() for file in work.files}
    assert (found.platform, files) == ("canvas", set(expected.values()))


def test_the_canvas_test_student_is_graded_only_alone(tmp_path):
    assert list(read(write_folder(tmp_path, {"studenttest_4099_88300_nim.py": NEW}))[1]) == ["4099"]
    found, by_id = read(write_folder(tmp_path, {"quillada_4021_88301_nim.py": NEW}))
    assert (list(by_id), found.notices) == (["4021"], ("Left out the work of Canvas's test student.",))


def test_one_stray_file_does_not_hide_a_download_of_one(download):
    found, by_id = download({"quillada_4021_1_nim.py": NEW, "solution.py": NEW, "grades.csv": ""})
    assert (found.platform, list(by_id), len(found.notices)) == ("canvas", ["4021"], 2)
