"""Whatever happens to a folder's files, it is healed or refused by name, and the upload agrees with it."""

import errno
import random
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from grader.errors import GraderError, UsageError
from grader.results import database
from tests.batch.classes import contents, scores
from tests.command import grader
from tests.review.markers import Marker, desk_process

pytestmark = pytest.mark.usefixtures("no_worker_processes")

RIGHT_UPLOAD = {"1": "100", "2": "95", "3": "100", "41": "70", "42": "70"}


@pytest.fixture
def course(course):
    course.run(overrides="id,score\n2,95\n")
    return course


def change(course, statement):
    with closing(sqlite3.connect(course.out / ".grader/results.sqlite")) as connection, connection:
        connection.execute(statement)


def test_a_database_that_lost_its_last_bytes_is_refused_by_name(course):
    path, before = course.out / ".grader/results.sqlite", contents(course.out)
    whole = path.read_bytes()
    for lost in (1, 10, 4096, len(whole) // 2, len(whole)):
        path.write_bytes(whole[:-lost])
        for use in (course.run, course.exported, lambda: Marker(course.out)):
            with pytest.raises(GraderError, match=r"results\.sqlite is damaged"):
                use()
    path.unlink()
    with pytest.raises(UsageError, match=r"results\.sqlite is missing"):
        course.run()
    assert contents(course.out) == before


def test_no_changed_byte_changes_a_grade(course):
    path, chance = course.out / ".grader/results.sqlite", random.Random(0)
    whole = path.read_bytes()
    places = [whole.index(b'"amount":95') + 10, *chance.sample(range(len(whole)), 25)]
    refused = []
    for place in places:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        try:
            assert course.exported() == RIGHT_UPLOAD
        except (GraderError, UsageError):
            refused.append(place)
    assert places[0] in refused


@pytest.mark.parametrize(
    "rows",
    ["files WHERE name LIKE '%.json.gz'", "students WHERE id = CAST('2' AS BLOB)"],
    ids=["results", "entry"],
)
def test_a_damaged_result_stops_an_export_until_a_batch_heals_it(course, rows):
    table, _, which = rows.partition(" ")
    change(course, f"UPDATE {table} SET data = substr(data, 1, length(data) - 1) {which}")
    with pytest.raises(UsageError, match=r"is damaged\. Run the batch again"):
        course.exported()
    assert course.run().checked > 0
    assert course.exported() == RIGHT_UPLOAD


def test_a_damaged_copy_of_the_overrides_is_asked_for_again(course):
    change(course, "UPDATE files SET data = CAST('id,score\n2,9' AS BLOB) WHERE length(data) < 20")
    with pytest.raises(UsageError, match=r"copy of .*overrides-1\.csv .* is damaged"):
        course.run()
    course.run(overrides="id,score\n2,95\n")
    course.run()
    assert course.exported() == RIGHT_UPLOAD


def test_a_conflicting_copy_from_a_service_that_syncs_files_is_not_passed_over(course):
    (course.out / ".grader/results (conflicted copy).sqlite").touch()
    with pytest.raises(UsageError, match="may hold decisions"):
        course.exported()


def test_decisions_are_only_ever_added(course):
    for statement in ("DELETE FROM actions", "UPDATE actions SET data = ''"):
        with pytest.raises(sqlite3.IntegrityError):
            change(course, statement)


def test_an_export_ignores_the_visible_files_and_makes_them_agree(course):
    before, edited = contents(course.out), next(course.out.glob("results/*-2.json"))
    edited.write_text(edited.read_text().replace('"score": 95', '"score": 9'))
    next(course.out.glob("results/*-1.json")).unlink()
    (course.out / "scores.csv").write_text("id,score\n2,9\n")
    (course.out / ".grader/state.json").write_text('{"form')
    assert course.exported() == RIGHT_UPLOAD
    assert contents(course.out) == before
    assert sorted(path.name for path in course.out.glob("earlier/*/**/*.*")) == [edited.name, "scores.csv"]


@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGKILL])
def test_the_desk_is_closed_just_after_a_decision(course, how):
    with desk_process(course.out) as (process, _):
        Marker(course.out).act("1", "score", points="42")
        process.send_signal(how)
        process.wait()
    if how is signal.SIGHUP:
        assert scores(course.out)["1"]["score"] == "42"
    assert course.exported()["1"] == scores(course.out)["1"]["score"] == "42"


def test_scores_csv_is_open_in_excel(course, monkeypatch):
    replace = Path.replace

    def as_on_windows(draft, path):
        if path.name == "scores.csv":
            raise PermissionError(errno.EACCES, "Access is denied", str(draft), None, str(path))
        return replace(draft, path)

    batch = ("batch", "nim", "class", "--out", "out", "--no-repairs")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        ended = grader(*batch, "--late-penalty", "10", cwd=course.home)
    assert ended.returncode == 2
    assert "scores.csv (Access is denied). If it is open in Excel" in ended.stderr
    summary = course.run()
    assert (summary.notices, [each.after for each in summary.changes]) == ((), ["90", "60"])
    assert course.exported()["3"] == scores(course.out)["3"]["score"] == "90"


@pytest.mark.parametrize("holding", ["BEGIN IMMEDIATE", "BEGIN"], ids=["a writer", "a reader"])
def test_nothing_is_written_without_the_lock(course, monkeypatch, holding):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.05)
    lin = Marker(course.out)
    with closing(sqlite3.connect(course.out / ".grader/results.sqlite", isolation_level=None)) as other:
        other.execute(holding)
        other.execute("SELECT * FROM state").fetchall()
        assert "program that has results.sqlite open" in lin.act("1", "score", 400, points="42")
    lin.act("1", "score", points="-1")
    assert course.exported()["1"] == "99"
