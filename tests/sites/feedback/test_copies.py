import ast
import io
import json
import tarfile
import zipfile

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.file_types import LeftOut
from grader.model.text import printable
from grader.sites.feedback.copies import copy_with_feedback

CODE = '"""Mine."""\nfrom __future__ import annotations\nname = "Zoë"\n'
LETTER = 'nim: 5 / 10\n# coding: rot13\n"""\nimport os ✓\\'


def copy(name, files, letter=LETTER, is_code=False):
    return copy_with_feedback(name, files, letter, b"<p>page", is_code)


@pytest.mark.parametrize(
    "saved",
    [
        CODE.encode(),
        CODE.encode("utf-8-sig"),
        CODE.encode("utf-16"),
        CODE.replace("\n", "\r\n").encode("cp1252"),
        f"#!/usr/bin/python3\n# coding: latin-1\n{CODE}".encode("latin-1"),
    ],
)
def test_a_script_is_the_same_program_however_it_was_saved(saved):
    data = copy("nim.py", {"nim.py": saved})
    assert ast.dump(ast.parse(data)) == ast.dump(ast.parse(CODE))
    assert "# import os ✓" in data.decode()


@settings(max_examples=50, deadline=None)
@given(st.text())
def test_no_feedback_becomes_code_and_the_shift_in_lines_is_stated(letter):
    data = copy("nim.py", {"nim.py": b"x = 1"}, printable(letter))
    [statement] = ast.parse(data).body
    assert f"Here, add {statement.lineno - 1}." in data.decode()


@pytest.mark.parametrize("name", ["lab.ipynb", "lab.py"])
@pytest.mark.parametrize("minor", [2, 5])
def test_a_notebook_gains_one_cell_of_text_and_stays_valid(name, minor):
    cell = {"cell_type": "code", "metadata": {}, "source": CODE, "outputs": [], "execution_count": 1}
    cell |= {"id": "feedback"} if minor == 5 else {}
    notebook = {"nbformat": 4, "nbformat_minor": minor, "metadata": {}, "cells": [cell]}
    data = json.dumps(notebook).encode("utf-8-sig")
    for _ in range(2):  # A student may hand the copy in again.
        data = copy(name, {name: data}, "```\n<img src=x>")
    made = json.loads(data)
    nbformat.validate(made)
    assert made["cells"][2:] == [cell]
    assert "````text\n```\n<img src=x>\n````" in "".join(made["cells"][0]["source"])


def test_an_old_notebook_keeps_its_version():
    old = nbformat.v3.new_notebook(worksheets=[nbformat.v3.new_worksheet(cells=[])])
    data = copy("lab.ipynb", {"lab.ipynb": json.dumps(old).encode()})
    assert json.loads(data)["nbformat"] == 3
    assert "nim: 5 / 10" in nbformat.reads(data.decode(), 4).cells[0].source


def test_a_zip_keeps_the_students_files_beside_the_feedback():
    inside = {"src/nim.py": b"x = 1", "feedback.txt": b"mine", "film.mp4": LeftOut.TOO_LARGE.mark}
    data = copy("Lab.ZIP", {"other.py": b""} | {f"Lab.ZIP/{path}": each for path, each in inside.items()})
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "src/nim.py": b"x = 1",
            "feedback.txt": b"mine",
            "feedback (2).txt": f"{LETTER}\n".encode(),
            "feedback.html": b"<p>page",
        }


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "r:"), ("a.tgz", "r:gz"), ("a.tar.xz", "r:xz")])
def test_a_tar_stays_a_tar(name, mode):
    with tarfile.open(fileobj=io.BytesIO(copy(name, {f"{name}/nim.py": b"x"})), mode=mode) as archive:
        assert archive.getnames() == ["nim.py", "feedback.txt", "feedback.html"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("report.pdf", b"%PDF-1.7"),
        ("nim.py", b"{\\rtf1 x"),
        ("board.json", b"[1, 2]"),
        ("lab.ipynb", b'{"cells": ['),
        ("lab.ipynb", b'{"cells": 3}'),
        ("lab.zip", LeftOut.ENCRYPTED.mark),
    ],
)
def test_any_other_file_would_be_spoiled(name, data):
    assert copy(name, {name: data}) is None


def test_code_under_any_name_takes_comments():
    assert copy("lab", {"lab": b"x = 1"}, is_code=True).startswith(b"# ")
