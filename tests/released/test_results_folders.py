"""A results folder of format 2, as release 7fa3c3b left it, opens whole."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grader import export_grades, grade_batch
from grader.cache import digest
from grader.errors import GraderError, UsageError
from grader.results import opening
from tests.batch.classes import scores, table
from tests.released.fixtures import RELEASED
from tests.review.markers import Marker

pytestmark = pytest.mark.usefixtures("no_worker_processes")

THEN = Path(__file__).with_name("7fa3c3b") / "results-folder"
UPLOAD = {
    "Ada Quill": "105",
    "Fenwick Oddsock": "65.6",
    "Hugo Larkspur": "105",
    "Kip Snickerdoodle": "80",
    "Luz Featherby": "92.3",
    "Milo Gingersnap": "EX",
    "Nell Buttonhole": "100.7",
    "Otto Cobblestone": "100.7",
}


@pytest.fixture
def home(tmp_path):
    return Path(shutil.copytree(THEN, tmp_path / "course"))


def exported(out):
    upload = out.with_name("upload.csv")
    export_grades(out, "canvas", upload)
    with upload.open(encoding="utf-8-sig") as file:
        return {row[0]: row[-1] for row in list(csv.reader(file))[1:]}


def rerun(home, **options):
    return grade_batch(home / "lab.toml", home / "class", home / "graded", jobs=1, **options)


def standings(out):
    return {id: (row["score"], row["status"]) for id, row in scores(out).items()}


def test_everything_is_there(home):
    out = home / "graded"
    assert exported(out) == UPLOAD
    assert standings(out) == standings(THEN / "graded")
    assert not (out / "earlier").exists()
    assert {path.name for path in (out / ".grader").iterdir()} == {
        *("results.sqlite", "state.json", "lock", "writing.lock")
    }
    assert not any(path.stat().st_mode & 0o077 for path in (out, *out.rglob("*")))

    # What was under `notes` has moved to a column for staff.
    log = [row | {"why": row["why"] or row["note"], "note": ""} for row in table(out / "decisions.csv")]
    added = dict.fromkeys(("note", "score_before", "score_after"), "")
    assert log == [row | added for row in table(THEN / "graded/decisions.csv")]
    assert "Second warning" not in (out / scores(out)["4021"]["feedback"]).read_text()

    marker = Marker(out, "TA 2")
    assert 'data-file="lab4_final.py"' in marker.get(marker.student("4032"))
    assert "/similar/" in marker.get("similar")
    assert "Name your constants" in marker.get("comments")
    assert marker.undo() == "Undone. teamacorn: change +1 (100.7 → 99.7)."


def test_a_rerun_keeps_the_policy_the_cases_and_the_meaning_of_each_decision(home):
    summary = rerun(home)
    assert (summary.changes, summary.notices) == ((), ())
    assert summary.policy == (
        "Late work: 10% once",
        "Slips: cost at most 3 each",
        "Random cases: the handout's own",
    )
    log = table(home / "graded/decisions.csv")
    rerun(home, overrides=[home / "monday.csv", home / "tuesday.csv"], marks=home / "marks.csv")
    assert table(home / "graded/decisions.csv") == log
    assert exported(home / "graded") == UPLOAD

    (home / "monday.csv").write_text((THEN / "monday.csv").read_text().replace("+2", "+3"))
    rerun(home, overrides=home / "monday.csv")
    assert scores(home / "graded")["7001"]["score"] == "101.7"
    assert "4041" not in scores(home / "graded")


def test_a_setting_that_may_be_a_flag_or_the_rubrics_old_value_is_asked_for(home):
    (home / "lab.toml").write_text((THEN / "lab.toml").read_text() + "\n[late]\npercent = 25\n")
    with pytest.raises(UsageError, match="had 10 for --late-penalty, and the rubric says 25"):
        rerun(home)


def test_a_private_seed_is_asked_for(home):
    (run,) = home.glob("graded/.grader/assignments/*/run.json")
    run.write_text(json.dumps(json.loads(run.read_text()) | {"seed": digest(["private"])}))
    with pytest.raises(UsageError, match="had a --seed"):
        rerun(home)


def test_a_folder_that_cannot_be_written_is_read_as_it_is(home, monkeypatch):
    def files():
        return {path: path.read_bytes() for path in (home / "graded").rglob("*") if path.is_file()}

    before = files()
    monkeypatch.setattr(opening.os, "access", lambda *_: False)
    assert exported(home / "graded") == UPLOAD
    assert files() == before


# Each pass forks a migration, and kills it at a later one of the steps that touch the disk.
KILLING = """
import os, shutil, sys
from pathlib import Path
from grader.results import database, opening
from grader.results.migrations import format1, format2

def migrate(out, steps):
    def step(*_):
        nonlocal steps
        if (steps := steps - 1) == 0:
            os.kill(os.getpid(), 9)
    def run(self, statement, *values, run=database.Database.run):
        if "INTO actions" in statement or statement == "COMMIT":
            step()
        return run(self, statement, *values)
    database.Database.run = run
    sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove", "shutil.rmtree") and step())
    opening.open_records(out)
    os._exit(0)

for steps in range(1, 100, 2):
    out = Path(shutil.copytree(sys.argv[1], f"{sys.argv[2]}/{steps}/graded"))
    if os.fork() == 0:
        migrate(out, steps)
    if os.wait()[1] == 0:
        break
"""


@pytest.mark.parametrize("folder", [RELEASED / "results", THEN / "graded"], ids=["format 1", "format 2"])
def test_a_migration_that_is_killed_loses_nothing(tmp_path, folder):
    subprocess.run([sys.executable, "-c", KILLING, folder, tmp_path], check=True)

    def known(out):
        records = opening.open_records(out)
        decisions = [(each.student, each.content, each.basis) for each in records.log.decisions.values()]
        return decisions, records.ledger.entries.keys(), records.database.run("SELECT * FROM files")

    *killed, whole = sorted(tmp_path.glob("*/graded"), key=lambda out: int(out.parent.name))
    assert len(killed) > 5
    assert len(known(whole)[0]) >= 2
    for out in killed:
        assert known(out) == known(whole)


@pytest.mark.parametrize(
    ("files", "refusal"),
    [
        ("assignments/*/decisions.jsonl", r"decisions\.jsonl, line 13, is damaged"),
        ("assignments/*/run.json", r"run\.json is missing or damaged"),
        ("assignments/*/ledger.jsonl", "did not finish"),
        ("state.json", "did not finish"),
        ("store/*.json.gz", "is damaged. Run the batch again"),
        ("store/*.csv", r"copy of roster\.csv .* is damaged"),
        ("store/*.zip", None),
        ("store/*.plan.gz", None),
        ("assignments/*/similar.zip", None),
    ],
)
def test_a_file_that_had_lost_its_last_bytes_changes_no_grade(home, files, refusal):
    for path in (home / "graded/.grader").glob(files):
        path.write_bytes(path.read_bytes()[:-2])
    if refusal:
        with pytest.raises((GraderError, UsageError), match=refusal):
            exported(home / "graded")
    else:
        assert exported(home / "graded") == UPLOAD


def test_overrides_of_format_1_that_lost_their_end_are_asked_for(tmp_path):
    out = Path(shutil.copytree(RELEASED / "results", tmp_path / "graded"))
    kept = out / ".grader/overrides.csv"
    kept.write_text(kept.read_text().partition("0,,Marked")[0])
    with pytest.raises(UsageError, match="did not finish"):
        exported(out)
    with pytest.raises(UsageError, match=r"copy of overrides\.csv .* is damaged"):
        grade_batch("nim", THEN / "class", out)
