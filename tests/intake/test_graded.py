"""The reference solution, handed in as students hand things in, through the real engine."""

import json
from dataclasses import replace

import nbformat
import pytest

from grader.api import write_handout
from grader.grading.grader import Grader
from grader.grading.planning import load_plan
from grader.model.result import Status
from grader.selfcheck.notebook import skeleton_notebook
from tests import command
from tests.intake.samples import encoded, notebook, tarred, write, zipped

PLAN = load_plan("nim")
RIGHT = {name: PLAN.reference[name] for name in PLAN.outline.skeleton}
NIM, TREE, MINIMAX = RIGHT["nim.py"], RIGHT["gametree.py"], RIGHT["minimax.py"]
EVERYTHING = "\n".join([NIM, TREE, MINIMAX])


def importing(line, name="Nim", *, nim="nim.py", rest=""):
    """Work whose gametree.py has an import that must work, and yield the real class, or leave a note."""
    tree = f"{line}\nassert {name}([1]).isover()\n{TREE}"
    return {nim: NIM, f"{rest}gametree.py": tree, f"{rest}minimax.py": MINIMAX}


FORMS = {
    "renamed": importing("from nim import Nim", nim="nim-1.py"),
    "renamed, imported with a capital": importing("from Nim import Nim", nim="nim (2).py"),
    "capital": importing("from Nim import Nim\nimport nim\nassert nim.Nim is Nim", nim="Nim.py"),
    "own name": importing("from ada import Nim", nim="ada.py"),
    "own name, numbered": importing("from ada import Nim", nim="ada-1.py"),
    "beside its stub": importing("from nim import Nim", nim="ada.py")
    | {"nim.py": PLAN.outline.skeleton["nim.py"]},
    "a folder a part": importing("from nim import Nim", nim="lab/part 1/nim.py", rest="lab/part 2/"),
    "package": importing("from src.nim import Nim", nim="lab/src/nim.py", rest="lab/src/"),
    "package below": importing("from games import nim", "nim.Nim", nim="games/nim.py"),
    "package named nim": importing("from nim.nim import Nim", nim="nim/nim.py", rest="nim/"),
    "package with exports": importing("from games import Nim", nim="games/rules.py")
    | {"games/__init__.py": "from .rules import Nim"},
    "in __init__": importing("from nim import Nim", nim="nim/__init__.py"),
    "relative": importing("from .nim import Nim", nim="my lab/Nim.py", rest="my lab/"),
    "relative at the top": importing("from . import nim", "nim.Nim"),
    "relative upwards": importing("from ..a.nim import Nim", nim="a/nim.py", rest="b/"),
    "relative to a given file": importing("from .toys import Toy\nfrom .nim import Nim"),
    "package dropped": importing("from lab.src.nim import Nim"),
    "package dropped, module taken": importing("from src import nim", "nim.Nim"),
    "helper and data": importing("from util.make import Nim", nim="lab/nim.py", rest="lab/")
    | {"lab/util/make.py": "from nim import Nim\nopen('rows.txt').close()", "lab/rows.txt": "1"},
    "helper renamed": importing("from helper import Nim") | {"helper (1).py": "from nim import Nim"},
    "helper left in the skeleton": importing("from nim import one\nfrom ada import Nim", nim="ada.py")
    | {"nim.py": PLAN.outline.skeleton["nim.py"] + "\ndef one(): return 1\n"},
    "one file": {**PLAN.outline.skeleton, "code.py": "from nim import Nim\nimport gametree\n" + EVERYTHING},
    "notebook": {
        "a.ipynb": notebook(
            "%pip install x\nfrom nim import Nim", "%%time\n" + NIM, TREE, MINIMAX, "display(1)"
        )
    },
    "writefile": {
        "a.ipynb": notebook(*(f"%%writefile {n}\n{t}" for n, t in importing("from nim import Nim").items()))
    },
    "nested": {"a.zip": zipped({"lab\\b.tgz": tarred(RIGHT), "__MACOSX/._nim.py": "\0"})},
    "utf-16": {
        name: f"# \xe9\n{text}".replace("\n", "\r\n").encode("utf-16") for name, text in RIGHT.items()
    },
    "coding line": {
        name: f"# coding: latin-1\n# \xe9\n{text}".encode("latin-1") for name, text in RIGHT.items()
    },
}


@pytest.fixture(scope="module")
def grader():
    with Grader(PLAN) as grader:
        yield grader


@pytest.mark.parametrize("form", FORMS)
def test_full_marks_and_no_statement_fails(grader, form):
    result = grader.grade_files(encoded(FORMS[form]))
    assert [note for note in result.notes if not note.startswith("Graded ")] == []
    assert (result.status, result.score) == (Status.GRADED, 100)


def test_a_failing_cell_is_named_and_the_last_definition_wins(grader):
    cells = [PLAN.outline.skeleton["nim.py"], "x = 1\n1 / 0", EVERYTHING]
    result = grader.grade_files(encoded({"lab.ipynb": notebook(*cells)}))
    assert result.score == 100
    assert any("cell 2" in note and "line 2" in note for note in result.notes)


def test_work_written_into_the_given_rules():
    plan = load_plan("kalah")
    work = plan.reference["strategy.py"].replace("from kalah import", "# from kalah import")
    files = {**plan.outline.skeleton, "kalah.py": plan.given["kalah.py"] + work}
    with Grader(plan) as grader:
        result = grader.grade_files(encoded(files))
    assert (result.status, result.score) == (Status.NEEDS_REVIEW, 100)


@pytest.mark.parametrize(("name", "given"), [("kalah", "kalah.py"), ("nim", "toys.py")])
def test_only_a_changed_copy_of_a_given_file_gets_a_note(name, given, tmp_path):
    write_handout(name, tmp_path, solution=True)
    text = (tmp_path / given).read_text(encoding="utf-8")
    with Grader(load_plan(name)) as grader:
        (tmp_path / given).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        resaved = grader.grade(tmp_path)
        (tmp_path / given).write_bytes(f"{text}\ndef helper(): pass\n".encode())
        changed = grader.grade(tmp_path)
    assert resaved.notes == ()
    assert (changed.status, changed.score) == (Status.GRADED, 100)
    assert changed.notes == (
        f"Changes to a given file have no effect, since the grader uses its own copy: {given!r}.",
    )


def test_the_command_gives_the_cause(tmp_path):
    path = write(tmp_path, {"lab.zip": zipped(RIGHT)[:500]}) / "lab.zip"
    done = command.grader("grade", "nim", path, "--format", "json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["status"], result["score"]) == ("not_gradable", 0)
    assert "'lab.zip' is cut off or damaged" in result["notes"][0]


@pytest.mark.parametrize("solution", [False, True])
@pytest.mark.parametrize("name", ["nim", "nim-lab", "kalah"])
def test_the_skeleton_notebook_is_valid_and_a_submission(name, solution):
    plan = load_plan(name)
    text = skeleton_notebook(plan, "# Lab\n\nRead me.\n", solution)
    nbformat.validate(json.loads(text))
    handout, *cells = nbformat.reads(text, 4).cells
    assert (handout.source, len(cells)) == ("# Lab\n\nRead me.", len(plan.outline.skeleton))
    with Grader(replace(plan, repairs=False)) as grader:
        result = grader.grade_files({"lab.ipynb": text.encode()})
    assert (result.status, result.score) == (Status.GRADED, plan.max_score if solution else 0)
    assert len(result.notes) == 1
