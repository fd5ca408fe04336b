"""``grader tournament`` on a course's own game: take one, two or three, and whoever takes the last wins."""

import base64
import gzip
import re
import shutil
import subprocess

import pytest

from grader import export_grades, grade_batch
from grader.errors import GraderError, UsageError
from grader.results.opening import open_records
from grader.tournament import page, rounds
from grader.tournament.run import run_tournament
from tests.batch.classes import RIGHT, contents, table, wait_for, write_class
from tests.batch.test_cluster import local_cluster
from tests.command import GRADER, grader
from tests.matches.duel import MATCH, SKELETON, SOLUTION, agent, duel
from tests.review.markers import Marker
from tests.sites.layouts import write_folder

pytestmark = pytest.mark.usefixtures("no_worker_processes")

FILES = ("tournament.csv", "tournament.html", "tournament-students.html", "tournament-aliases.csv")
HIDDEN = """
[checks.play.greedy]
opponent = "lambda n, time_left: min(n, 3)"
opponent_name = "a secret glutton"
games = 2
levels = { 50 = 1 }
hidden = true
"""
HOSTILE = "=Zed <script>alert(1)<"


def searcher(depth):
    """It plays perfectly once it can see the end, and until then at random."""
    body = f"return n % 4 if n % 4 and n <= {2 * depth} else random.randint(1, min(n, 3))"
    return agent(body, "import random\n")


CLASS = {
    "depth-1": searcher(1),
    "depth-4": searcher(4),
    "depth-11": searcher(11),
    HOSTILE: agent("raise ValueError('my own words')"),
    "unwritten": {"agent.py": SKELETON},
    "unreadable": {"a.pdf": "%PDF-"},
    "excused": searcher(2),
}


def files(out):
    return {name: (out / name).read_bytes() for name in FILES}


def batch(home, repairs=False, **options):
    return grade_batch(home / "rubrics/duel.toml", home / "class", home / "out", repairs=repairs, **options)


@pytest.fixture(scope="module")
def played(tmp_path_factory, no_worker_processes):
    """With a copy of the results from before the tournament."""
    home = tmp_path_factory.mktemp("course")
    duel(home, MATCH + HIDDEN)
    write_class(home / "class", **CLASS)
    (home / "excusals.csv").write_text("id,score,reason\nexcused,EX,Ill\n")
    batch(home, overrides=home / "excusals.csv")
    shutil.copytree(home / "out", home / "before")
    return home, grader("tournament", home / "out", "--games", 6)


@pytest.fixture
def home(played, tmp_path):
    return shutil.copytree(played[0], tmp_path / "course")


def test_agents_of_known_depths_come_out_in_order(played):
    home, done = played
    assert done.returncode == 0, done.stderr
    rows = table(home / "out/tournament.csv")
    assert ",".join(rows[0]) == "id,name,rank,rating,low,high,won,drawn,lost,forfeited"
    assert [(row["id"], row["rank"]) for row in rows] == [
        *(("depth-11", "1"), ("depth-4", "2"), ("depth-1", "3")),
        *((f"'{HOSTILE}", "4"), ("unwritten", "4")),
    ]
    assert all(int(row["low"]) < int(row["rating"]) < int(row["high"]) for row in rows)
    # Each of them has four classmates and four landmarks to play, but these two do not play each other.
    assert sum(int(rows[0][count]) for count in ("won", "drawn", "lost")) == 48
    assert [(row["won"], row["forfeited"]) for row in rows[-2:]] == [("0", "42")] * 2
    assert "Left out, as excused: excused." in done.stdout
    assert "Left out, with no code that can be read: unreadable." in done.stdout
    assert f"Never made a legal move: {HOSTILE} and unwritten." in done.stdout
    assert contents(home / "out") == contents(home / "before")


def test_the_students_page_gives_nobody_away(played):
    out = played[0] / "out"
    for_staff, for_students = ((out / name).read_text() for name in FILES[1:3])
    for packed in re.findall(r'data-packed="([^"]+)"', for_students):
        for_students += gzip.decompress(base64.b64decode(packed)).decode()
    for secret in ("depth-", "Zed", "unwritten", "excused", "my own words", "agent.py", "glutton"):
        assert secret in for_staff
        assert secret not in for_students
    assert "<script>alert" not in for_staff
    aliases = [row["alias"] for row in table(out / "tournament-aliases.csv")]
    assert len(set(aliases)) == 5
    assert all(name in for_students for name in (*aliases, "a random player", "Replay: A win over"))


def test_a_killed_run_carries_on_in_a_fresh_copy_and_gives_the_same_bytes(home):
    copy = home / "before"
    database = open_records(copy).database
    with subprocess.Popen([*GRADER, "tournament", copy, "--games", "2", "--jobs", "3"]) as killed:
        wait_for(lambda: database.run("SELECT name FROM files WHERE name LIKE '%.games.gz'")[20:])
        killed.kill()
    again = run_tournament(copy, games=2)
    assert again.played < again.games - 40
    run_tournament(home / "out", games=2)
    assert files(copy) == files(home / "out")


def test_a_cluster_gives_the_same_bytes(home):
    assert run_tournament(home / "out", games=2).played == 0
    with local_cluster(1) as dask:
        run_tournament(home / "before", games=2, scheduler=dask.scheduler_address)
    assert files(home / "before") == files(home / "out")


def test_a_rerun_plays_only_what_changed(home):
    out = home / "out"
    before, rubric = files(out), home / "rubrics/duel.toml"
    rubric.write_text(rubric.read_text().replace("50 = 30", "50 = 20"))
    batch(home)
    (out / "tournament.csv").write_text("my notes")
    again = run_tournament(out, games=6)
    assert (again.played, files(out)) == (0, before)
    assert "tournament.csv had been edited" in again.notices[-1]
    assert [path.read_text() for path in out.glob("earlier/*/*")] == ["my notes"]

    write_class(home / "class", unwritten=searcher(3))
    batch(home)
    assert run_tournament(out, games=6).played == 8 * 6
    assert files(out)["tournament-aliases.csv"] == before["tournament-aliases.csv"]


def test_a_group_plays_once_and_corrected_work_as_staff_left_it(tmp_path):
    duel(tmp_path)
    team, ada = agent("return 4")["agent.py"], SOLUTION.replace("n == 0:", "n == 0")
    write_folder(tmp_path / "class", {"teamacorn_9_90_agent.py": team, "quillada_1_10_agent.py": ada})
    people = (
        "id,name,group\n41,Nell Button,Team Acorn\n42,Otto Cobble,Team Acorn\n43,Milo Snap\n1,Ada Quill\n"
    )
    (tmp_path / "roster.csv").write_text(people)
    batch(tmp_path, roster=tmp_path / "roster.csv", repairs=True)
    out, marker = tmp_path / "out", Marker(tmp_path / "out")
    marker.form(marker.regrade("9", "return 4", "return n % 4 or 1"), 'id="score"')()
    marker.act("1", "slips")
    assert run_tournament(out, games=2).notices == [
        "Left out, with no code that can be read: Milo Snap (43)."
    ]
    assert {row["id"]: row["forfeited"] for row in table(out / "tournament.csv")} == {"1": "0", "9": "0"}
    _, nell, otto = table(out / "tournament-aliases.csv")
    assert (nell["id"], otto["id"], nell["alias"]) == ("41", "42", otto["alias"])
    with pytest.raises(UsageError, match="belongs to the batch's results"):
        export_grades(out, "canvas", out / "tournament.csv")


def test_an_agent_cannot_read_the_results_the_solution_or_other_work(tmp_path):
    duel(tmp_path, "")
    paths = ("out/scores.csv", "out/.grader/results.sqlite", "reference/duel/agent.py", "class/ada/agent.py")
    tries = (
        f"try: return open({str(tmp_path / path)!r}, 'rb').read(9)\nexcept OSError: pass\n" for path in paths
    )
    write_class(tmp_path / "class", ada=agent("".join(tries) + "return 1"))
    batch(tmp_path)
    run_tournament(tmp_path / "out", games=2)
    [row] = table(tmp_path / "out/tournament.csv")
    assert (row["rank"], row["forfeited"]) == ("1", "0")

    done = grader("tournament", tmp_path / "out", "--games", 2, "--confinement", "off")
    assert "ran without these protections" in done.stderr
    assert table(tmp_path / "out/tournament.csv")[0]["forfeited"] == "4"


def test_a_game_that_real_time_decided_is_played_again(tmp_path):
    duel(tmp_path, "cpu_seconds = 0.1\n")
    write_class(tmp_path / "class", ada=agent("return sum(range(10**12))"))
    batch(tmp_path)
    run_tournament(tmp_path / "out", games=2)
    again = run_tournament(tmp_path / "out", games=2)
    assert (again.games, again.played) == (6, 4)
    assert "ended 4 of the games, for ada" in again.notices[-1]


def test_our_own_failure_is_nobodys_loss(home, monkeypatch):
    monkeypatch.setattr(rounds, "play_games", lambda *arguments: 1 / 0)
    with pytest.raises(GraderError, match=r"failed on 72 of the games \(ZeroDivisionError"):
        run_tournament(home / "before", games=2)
    assert not (home / "before/tournament.csv").exists()


def test_a_shipped_game_without_matches(tmp_path):
    grade_batch("nim", write_class(tmp_path / "class", ada=RIGHT), tmp_path / "out")
    standings = run_tournament(tmp_path / "out", games=2).standings
    assert {each.entrant.name for each in standings} == {
        "ada",
        "the instructor's solution",
        "a random player",
    }
    assert [each.record.forfeited for each in standings] == [0, 0, 0]


def test_what_cannot_be_played_is_refused(home, tmp_path):
    with pytest.raises(UsageError, match="an even number, not 3"):
        run_tournament(home / "out", games=3)
    released = shutil.copytree("tests/released/7fa3c3b/results-folder/graded", tmp_path / "released")
    with pytest.raises(UsageError, match="Run the same 'grader batch' again"):
        run_tournament(released)
    duel(home, "")
    (home / "reference/duel/play.py").unlink()
    batch(home)
    with pytest.raises(UsageError, match="duel has no game to play"):
        run_tournament(home / "out")


def test_a_packed_replay_can_be_stepped_through_on_a_phone(home, browser, monkeypatch):
    monkeypatch.setattr(page, "_MOST_UNPACKED", 0)
    run_tournament(home / "out", games=6)
    with browser.new_page(viewport={"width": 360, "height": 700}) as tab:
        tab.goto((home / "out/tournament-students.html").as_uri())
        tab.click(".crosstable a[href='#p0']")
        tab.click("#p0 .game summary")
        tab.click("#p0 label:visible:text('End')")
        assert "None is left." in tab.inner_text("#p0 .said:visible")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
