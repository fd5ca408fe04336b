import json

import pytest

from grader.intake.own_feedback import without_feedback
from grader.sites.feedback.copies import copy_with_feedback

CODE = '# Feedback on your work is welcome\nname = "Zoë"\n'
LETTER = "nim: 5 / 10\n\nFix this first: isover()"
# As release 7fa3c3b wrote it. Students still have such files.
RELEASED = f"""\
# {"=" * 96}
# Feedback on your work
#
# nim: 5 / 10
#
# Line numbers are those of the files that you handed in. Here, add 8.
# {"=" * 96}

"""
EXPORTED = "# ## Feedback on your work\n# \n# ```\n# Cells are counted from the one below this.\n\n"


def returned(name, data):
    return copy_with_feedback(name, {name: data}, LETTER, b"", is_code=True)


def cleaned(data, name="nim.py"):
    return without_feedback({name: data})[name]


RETURNED = returned("nim.py", CODE.encode()).decode()


@pytest.mark.parametrize(
    "saved",
    [
        RETURNED.encode(),
        RETURNED.encode("utf-16"),
        RETURNED.replace("\n", "\r\n").encode("cp1252"),
        RETURNED.split("\n", 3)[3].encode(),
        (RELEASED + CODE).encode(),
        (RELEASED * 2 + CODE).encode("utf-8-sig"),
        (RELEASED.partition("# Line")[0] + "\n" + CODE).encode(),
        (EXPORTED + CODE).encode(),
    ],
    ids=["as sent", "UTF-16", "Windows", "no top", "released", "twice", "no end", "a notebook's export"],
)
def test_a_script_is_the_students_own_again(saved):
    assert cleaned(saved).decode() == CODE


def test_what_the_student_wrote_around_the_feedback_stays():
    mended = "# Ada\n" + RETURNED.replace("# Fix", "import sys\n# Fix").replace("=\n\n", "=\n# Mended\n")
    assert cleaned(mended.encode()).decode() == f"# Ada\nimport sys\n# Mended\n{CODE}"


def test_a_notebook_loses_only_the_feedbacks_cells():
    cells = [{"cell_type": kind, "source": "## Feedback on your work\nZoë"} for kind in ("markdown", "code")]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "cells": cells}
    twice = returned("a.ipynb", returned("a.ipynb", json.dumps(notebook).encode()))
    assert json.loads(cleaned(twice, "a.ipynb")) == notebook


def test_files_with_no_feedback_of_ours_keep_their_bytes():
    files = {
        "nim.py": CODE.replace("\n", "\r\n").encode("cp1252"),
        "feedback.txt": b"Difficulty: 4 / 5\nFeedback on your work: the lab was fun",
        "feedback.html": b"<!doctype html><title>My feedback</title>",
        "cut.ipynb": b'{"cells": [{"source": "## Feedback on your work',
        "odd.ipynb": b'{"cells": [3, "Feedback on your work"]}',
    }
    assert without_feedback(files) == files
