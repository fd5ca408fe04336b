import io
import os
import zipfile

import pytest

from grader.errors import UsageError
from grader.intake.file_types import LeftOut
from grader.intake.limits import MAX_FILES
from tests.sites.layouts import read, write_folder, write_zip

NIM = b"class Nim: x = 1\n"
ZIPPED = write_zip(io.BytesIO(), {"nim.py": NIM}).getvalue()


def names(by_id):
    return {identity: list(work.files) for identity, (_, work) in by_id.items()}


def test_each_entry_is_a_student(download):
    found, by_id = download(
        {
            "ada/nim.py": NIM,
            "Ada/lab/nim.py": NIM,
            "j.r.basil/nim.py": NIM,
            "cleo.zip": ZIPPED,
            "dario.py.txt": NIM,
            "dario.pdf": "%PDF-",
            "edie.pdf": "%PDF-",
            "empty/": "",
            "README.md": "",
            "roster.csv": "",
            "nim.py": "",
        }
    )
    assert names(by_id) == {
        "ada": ["nim.py"],
        "Ada": ["lab/nim.py"],
        "j.r.basil": ["nim.py"],
        "cleo": ["cleo.zip/nim.py"],
        "dario": ["dario.pdf", "dario.py.txt"],
        "edie": ["edie.pdf"],
        "empty": [],
    }
    assert [notice.split("'")[1] for notice in found.notices] == ["README.md", "nim.py", "roster.csv"]


def test_versions_of_one_students_work_are_one_doubted_submission(download):
    ann = ["ann.py", "ann (1).py", "ann_v2.py", "ann - Copy.py", "Ann_FINAL_final2.ipynb", "Copy of ann.py"]
    ann += ["ann-2.py", "annFinal.py", "ann_nim.py"]
    others = {"bo.py": NIM, "bo.zip": ZIPPED, "bo.pdf": "", "cy_v1/nim.py": NIM, "cy_v2/nim.py": NIM}
    _, by_id = download(dict.fromkeys(ann, NIM) | others | {"di_final.py": NIM})
    assert names(by_id) == {
        "ann": sorted(ann),
        "bo": ["bo.pdf", "bo.py", "bo.zip/nim.py"],
        "cy": ["cy_v1/nim.py", "cy_v2/nim.py"],
        "di_final": ["di_final.py"],
    }
    assert [identity for identity, (_, work) in by_id.items() if work.doubts] == ["ann", "bo", "cy"]


@pytest.mark.parametrize(
    "stems",
    [
        ["student1", "student2", "student_1", "student_2", "s-01", "s-02"],
        ["jfern", "jfern2", "arn", "arnold", "ann", "anna", "v1", "v2"],
        [f"submission ({number})" for number in range(12)],
    ],
)
def test_names_that_are_alike_can_be_different_students(tmp_path, stems):
    _, by_id = read(write_folder(tmp_path, {f"{stem}.py": NIM for stem in stems}))
    assert {identity: work.doubts for identity, (_, work) in by_id.items()} == dict.fromkeys(stems, ())


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_of_two_entries_with_one_path_the_later_counts(tmp_path):
    source = write_zip(tmp_path / "class.zip", {"ada/nim.py": "old", "basil.py": "old"})
    with zipfile.ZipFile(source, "a") as archive:
        archive.writestr("ada/nim.py", NIM)
        archive.writestr("basil.py", NIM)
    assert [work.files for _, work in read(source)[1].values()] == [{"nim.py": NIM}, {"basil.py": NIM}]


@pytest.mark.parametrize("files", [["nim.py", "gametree.py"], ["lab.ipynb"], ["nim.py", "tests/test_it.py"]])
def test_a_class_of_one(download, files):
    _, by_id = download({f"ada/{name}": NIM for name in files})
    assert names(by_id) == {"ada": sorted(files)}


@pytest.mark.parametrize("files", [["nim.py"], ["Nim (1).py", "helpers.py", "tests/test_it.py", "README.md"]])
def test_one_students_folder_is_refused(tmp_path, files):
    with pytest.raises(UsageError, match="one student's work"):
        read(write_folder(tmp_path, dict.fromkeys(files, NIM)))


@pytest.mark.parametrize("pattern", ["s{}_2026_10_05.py", "lab_4_2081{}_nim.py"])
def test_numbers_in_names_do_not_make_a_canvas_download(tmp_path, pattern):
    found, by_id = read(write_folder(tmp_path, {pattern.format(number): NIM for number in range(10)}))
    assert (found.platform, len(by_id)) == ("plain", 10)


def test_a_lone_zip_may_be_the_download(tmp_path):
    found, _ = read(write_folder(tmp_path, {"submissions.zip": ZIPPED}))
    assert "give its own path" in found.notices[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("class.zip", ZIPPED[:60], "cut off"),
        ("nim.py", NIM, "not a zip or a folder"),
        ("class/.DS_Store", b"", "holds no submissions"),
    ],
    # A zip's bytes hold the time, and parallel workers must agree on every id.
    ids=["cut-off zip", "one file", "only debris"],
)
def test_a_source_that_is_no_class(tmp_path, name, content, message):
    with pytest.raises(UsageError, match=message):
        read(write_folder(tmp_path, {name: content}) / name.partition("/")[0])


def test_a_limit_refuses_one_submission_alone(tmp_path):
    files = {f"ada/{number}.py": "" for number in range(MAX_FILES + 1)} | {"basil/nim.py": NIM}
    _, by_id = read(write_zip(tmp_path / "class.zip", files))
    assert "over the limit" in by_id["ada"][1].refusal
    assert by_id["basil"][1].files == {"nim.py": NIM}


def test_no_entry_reaches_another_students_files(tmp_path):
    files = {"ada/../basil/nim.py": "stolen", "basil\\nim.py": NIM, "../out.py": "", "/abs.py": ""}
    found, by_id = read(write_zip(tmp_path / "class.zip", files))
    assert by_id["ada"][1].files == {"nim.py": LeftOut.UNSAFE.mark}
    assert by_id["basil"][1].files == {"nim.py": NIM}
    assert (len(by_id), len(found.notices)) == (2, 2)


def test_links_and_pipes_are_not_opened(tmp_path):
    source = write_folder(tmp_path, {"ada/nim.py": NIM})
    (source / "basil").symlink_to(source / "ada")
    os.mkfifo(source / "cleo.py")
    _, by_id = read(source)
    assert by_id["basil"][1].files == {"basil": LeftOut.LINK.mark}
    assert by_id["cleo"][1].files == {"cleo.py": LeftOut.SPECIAL.mark}


@pytest.mark.parametrize("out", ["out", "out/first", "ada/out"])
def test_the_results_folder_is_no_part_of_the_download(tmp_path, out):
    write_folder(tmp_path, {"ada/nim.py": NIM, "basil/nim.py": NIM, f"{out}/index.html": ""})
    found, by_id = read(tmp_path, tmp_path / out)
    assert (names(by_id), found.notices) == ({"ada": ["nim.py"], "basil": ["nim.py"]}, ())
