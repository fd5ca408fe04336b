"""Clones named ASSIGNMENT-HANDLE find their owners through the roster's GitHub usernames."""

import csv
import shutil

import pytest

from grader.sites.downloads.repository_names import repository_owners
from tests.authoring.small import write
from tests.command import grader
from tests.judge.own_course import assignment

RIGHT, WRONG = "def double(n):\n    return 2 * n\n", "def double(n):\n    return None\n"
CHECKS = """
    @check("double() doubles", points=10, cases=[1, 2, 3])
    def doubles(student, n):
        return student.double(n)
"""
ROSTER = """\
"identifier","github_username","github_id","name","group_name"
"1001","ann","51","xX_dragon",""
"Tarn, Mary","Mary-Ann","52","",""
"cy@school.example","ann-2","53","Cy Wren",""
"1004","","","",""
"1005","eve","55","Eve Moss","Night Owls"
"1006","fay","56","Fay Reed","Night Owls"
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,own (7)
"Quill, Ann",1,1001,aq,A,
"Tarn, Mary",2,1002,mt,A,
"Wren, Cyril",3,1003,cy@school.example,A,
"Moss, Eve",5,1005,em,A,
"""


def test_from_a_zip_of_clones_to_the_gradebook(tmp_path, no_worker_processes):
    rubric = assignment(tmp_path, RIGHT, CHECKS)
    work = {"Ann": RIGHT, "mary-ann": WRONG, "ann-2": WRONG, "jo-ann": WRONG, "night-owls": RIGHT}
    clones = {f"clones/lab-1-submissions/lab-1-{handle}/work.py": text for handle, text in work.items()}
    write(tmp_path, {**clones, "roster.csv": ROSTER, "canvas.csv": CANVAS})
    shutil.make_archive(tmp_path / "class", "zip", tmp_path / "clones")

    done = grader("batch", rubric, "class.zip", "--roster", "roster.csv", "--out", "out", cwd=tmp_path)
    rows = csv.DictReader((tmp_path / "out/scores.csv").read_text().splitlines())
    assert {row["id"]: (row["status"], row["score"]) for row in rows} == {
        "1001": ("graded", "10"),
        "Tarn, Mary": ("graded", "0"),
        "cy@school.example": ("graded", "0"),
        "lab-1-jo-ann": ("graded", "0"),
        "lab-1-night-owls": ("graded", "10"),
        "1004": ("missing", ""),
    }
    assert "lab-1-jo-ann handed in work, but matches nobody" in done.stdout

    grader("export", "out", "--to", "canvas", "--template", "canvas.csv", "--out", "up.csv", cwd=tmp_path)
    filled = csv.DictReader((tmp_path / "up.csv").read_text().splitlines())
    assert [row["own (7)"] for row in filled] == ["10", "0", "0", "10"]


@pytest.mark.parametrize(
    ("handles", "owners"),
    [
        ("ann mary-ann", {"hw-mary-ann": "mary-ann"}),
        ("ann", {"hw-mary-ann": None, "hw-bob": None}),
        ("ann bob 1-bob", {"hw-1-ann": "ann", "hw-1-bob": "bob"}),
        ("ann bob", {"hw-ann": "ann", "hw-bob": "bob", "hw-ann-1": None}),
        ("ann bob-main", {"hw-ann-main": "ann", "hw-bob-main": "bob-main"}),
        ("a b c d", {"mon-hw-a": "a", "mon-hw-b": "b", "tue-hw-c": "c", "tue-hw-d": "d"}),
        ("ann mary-ann", {"Ann": "ann", "mary-ann": "mary-ann"}),
    ],
)
def test_the_split_is_the_one_that_fits_the_whole_download(handles, owners):
    found = repository_owners(owners, {handle: handle for handle in handles.split()}.get)
    assert {name: found.get(name) for name in owners} == owners
