"""A note is text with a kind, which it keeps wherever a result goes."""

import json
import pickle
import shutil

import pytest

import grader
from grader.model.note import NoteKind
from grader.model.result import Result
from grader.model.result_json import from_data
from grader.results.database import pack, unpack
from grader.results.opening import open_records
from tests.batch.classes import ROOT
from tests.judge.work import appended, grade


@pytest.fixture(scope="module")
def result():
    files = appended("1 / 0")
    files["Nim.py"] = files.pop("nim.py").replace("self.rows", "self.piles")
    return grade(files)


def test_the_json_has_the_texts_and_beside_them_the_kinds(result):
    data = json.loads(grader.to_json(result))
    assert data["notes"][0] == result.notes[0] == "Graded 'Nim.py' as nim.py."
    assert data["note_kinds"] == ["files", "skipped_line", "own_name"]


@pytest.mark.parametrize(
    "copy",
    [
        lambda result: from_data(json.loads(grader.to_json(result))),
        lambda result: unpack(Result, pack(result)),
        lambda result: pickle.loads(pickle.dumps(result)),
    ],
    ids=["json", "store", "worker"],
)
def test_the_kinds_survive(result, copy):
    assert [(note.kind, note) for note in copy(result).notes] == [(note.kind, note) for note in result.notes]


def test_the_docs_list_every_kind():
    page = (ROOT / "docs/reference/results.md").read_text(encoding="utf-8")
    assert [kind for kind in NoteKind if f"`{kind.value}`" not in page] == []


@pytest.mark.parametrize("folder", ["25ef442/results", "7fa3c3b/results-folder/graded"])
def test_notes_that_a_release_stored_get_their_kinds(tmp_path, folder):
    records = open_records(shutil.copytree(ROOT / "tests/released" / folder, tmp_path / "out"))
    assert [note.kind for note in records.run.nothing.notes] == [NoteKind.NOTHING_HANDED_IN]
    notes = [note for graded in records.handed_in() for note in records.automatic(graded).notes]
    graded_as = [note.kind for note in notes if note.startswith("Graded ")]
    skipped = [note.kind for note in notes if "was skipped" in note]
    assert (set(graded_as), set(skipped)) == ({NoteKind.FILES}, {NoteKind.SKIPPED_LINE})
