"""Grading by matches, with the real referee and sandbox."""

import subprocess
import sys
import zipfile

import pytest

import grader
from grader.errors import RubricError
from grader.grading.planning import load_plan
from grader.model.result import Status, Verdict
from tests.authoring.small import write
from tests.command import grader as command
from tests.matches.duel import MATCH, PLAY, SKELETON, SOLUTION, agent, duel

PERFECT = "return n % 4 or 1"
SECRET = "def deep(n, time_left):\n    unguessable = n % 4\n    return unguessable or 1\n"
SECRET_MATCH = '[checks.play.deep]\nopponent = "ladder.deep"\ngames = 6\nlevels = { 50 = 10 }\n'


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with grader.open_grader(duel(tmp_path_factory.mktemp("duel")), slip_cost=1) as course:
        yield course.grade_files


def counts(check):
    return check.tally.won, check.tally.drawn, check.tally.lost, check.tally.forfeited


def test_a_player_that_wins_every_game_earns_all(grade):
    result = grade(agent(PERFECT))
    assert (result.status, result.score, counts(result.checks[1])) == (Status.GRADED, 100, (10, 0, 0, 0))


def test_equal_players_share_the_games_since_each_opening_is_played_from_both_sides(grade):
    match = grade(agent("return 1")).checks[1]
    assert (counts(match), match.score, match.verdict) == ((5, 0, 5, 0), 30, Verdict.WRONG)
    assert "It takes 80% to earn 80 points." in match.message


def test_the_skeleton_earns_nothing(grade):
    result = grade({"agent.py": SKELETON.encode()})
    assert (result.score, result.checks[1].verdict) == (0, Verdict.UNWRITTEN)


def test_no_stand_in_plays(grade):
    text = SKELETON[: SKELETON.index("def choose")] + SOLUTION[SOLUTION.index("def choose") :]
    result = grade({"agent.py": text.encode()})
    assert (result.status, result.score, counts(result.checks[1])) == (Status.GRADED, 0, (0, 0, 0, 10))
    assert result.checks[1].follows == "search.value"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("return 4", "returns 4, which is not a legal move. The legal moves are 1, 2 and 3."),
        ("return 'x' * 10**6", "far too large"),
        ("return {}[n]", "raised KeyError"),
        ("import time; time.sleep(0.02)", "0.01 s for the move ran out"),
        ("exec('import os; os._exit(0)')", "ended the whole program"),
        ("while True:\n        try: sum(x for x in range(9))\n        except BaseException: pass", "ran out"),
    ],
)
def test_a_fault_forfeits_its_own_game_and_no_more(grade, fault, words):
    result = grade(agent(f"if n == 17:\n    {fault}\n{PERFECT}"))
    won, _, lost, forfeited = counts(match := result.checks[1])
    assert won and forfeited and not lost and result.status is Status.GRADED
    assert words in match.message and "choose(17, time_left)" in match.message


def test_a_forfeit_is_shown_with_its_line(grade):
    match = grade(agent("print('thinking')\nif n:\n    return 0\nreturn 1")).checks[1]
    assert (match.score, match.location.line, match.printed.strip()) == (0, 10, "thinking")
    assert (match.counterexample.expected, match.counterexample.actual) == ("a legal move", "0")


def test_each_game_starts_from_freshly_loaded_work(grade):
    body = f"assert not SEEN or n < SEEN[-1]\nSEEN.append(n)\n{PERFECT}"
    assert counts(grade(agent(body, top="SEEN = []\n")).checks[1]) == (10, 0, 0, 0)


def test_a_games_memory_is_free_again_for_the_next(grade):
    work = agent(PERFECT, top="TABLE = bytes(200 << 20)\n")
    assert counts(grade(work).checks[1]) == (10, 0, 0, 0)


def test_a_slip_in_a_later_call_is_not_held_against_the_student(tmp_path):
    play = PLAY.replace("time_left)", "{'time_left' if state[0] > 9 else 'clock'})")
    with grader.open_grader(duel(tmp_path, MATCH.replace("players.timid", "random"), play=play)) as course:
        result = course.grade_files(agent(PERFECT))
    assert result.status is Status.NEEDS_REVIEW and "outside the student's code" in str(result.notes)


def test_an_agent_of_chance_and_the_clock_plays_the_same_games_again(grade):
    body = (
        "end = time.time() + 0.001\nrandom.seed()\n"
        "while time.time() < end:\n    move = random.randint(1, min(n, 3))\nreturn move"
    )
    work = agent(body, top="import random, time\n")
    first, second = grade(work), grade(work)
    assert first == second and first.checks[1].tally.lost and not first.checks[1].tally.forfeited


def test_a_slip_that_loses_the_games_is_forgiven_with_them(grade):
    text = agent("search(1, 1)\nreturn n % 4 or 1")["agent.py"].replace(b"if n == 0:", b"if n == 0")
    result = grade({"agent.py": text})
    assert (result.automatic_score, result.score) == (0, 99)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("import no_such_library\nreturn 1", "a module that is not available here"),
        ("import threading\nwhile True:\n    n += 1", "may rely on a thread or an alarm"),
    ],
)
def test_points_that_may_be_lost_to_the_grader_go_to_a_person(grade, body, words):
    result = grade(agent(body))
    assert result.status is Status.NEEDS_REVIEW and words in result.notes[0]


def test_threads_in_a_file_that_is_not_run_raise_no_doubt(grade):
    result = grade(agent("return 1") | {"test_agent.py": b"import threading\n"})
    assert (result.status, result.score) == (Status.GRADED, 50)


def test_a_call_that_names_a_probe_runs_when_pasted(tmp_path):
    probes = "import math\n\ndef unused(): pass\n\ndef whole(n):\n    return math.floor(n)\n"
    rubric = duel(tmp_path, play=PLAY.replace("({state[0]},", "(whole({state[0]}),"), probes=probes)
    with grader.open_grader(rubric) as course:
        shown = course.grade_files(work := agent("return 7")).checks[1].counterexample
    (tmp_path / "agent.py").write_bytes(work["agent.py"])
    code = f"{shown.setup}\nprint({shown.call})"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) == b"7\n"
    assert "unused" not in code


def test_an_opponent_that_forfeits_is_no_win_to_trust(tmp_path):
    rubric = duel(tmp_path, SECRET_MATCH, ladder=SECRET.replace("n % 4", "{21: 1}[n]"))
    with grader.open_grader(rubric) as course:
        result = course.grade_files(agent("return 1"))
    assert result.status is Status.NEEDS_REVIEW and "the opponent forfeited" in result.notes[0]
    assert "unguessable" not in repr(result)


def test_the_self_check_plays_the_given_opponents_and_holds_no_other(tmp_path):
    rubric = duel(tmp_path, MATCH + SECRET_MATCH, ladder=SECRET)
    assert command("handout", rubric, "--out", tmp_path / "out").returncode == 0
    (program,) = tmp_path.glob("out/**/check.pyz")
    with zipfile.ZipFile(program) as archive:
        assert not any(b"unguessable" in archive.read(name) for name in archive.namelist())
    (program.parent / "agent.py").write_bytes(agent(PERFECT)["agent.py"])
    done = subprocess.run([sys.executable, "-S", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "100 / 100" in done.stdout and "only when your work is graded" in done.stdout


def test_an_opponent_is_secret_if_it_needs_anything_that_students_are_not_given(tmp_path):
    agents = ["random", "players.timid", "timid", "solution", "lambda n, t: choose(n, t)", "ladder.deep"]
    tables = (f'[checks.play.m{at}]\nopponent = "{each}"\nlevels.50 = 1\n' for at, each in enumerate(agents))
    rubric = duel(tmp_path, "".join(tables), ladder="from inner import deep\n", inner=SECRET)
    files = [sorted(check.match.opponent.files) for check in load_plan(rubric).checks[1:]]
    assert files == [[], [], [], ["agent.py"], ["agent.py"], ["inner.py", "ladder.py"]]
    with grader.open_grader(rubric) as course:
        result = course.grade_files(agent(PERFECT))
    assert (result.status, result.score) == (Status.GRADED, 26)


def test_agents_may_be_objects_that_last_one_game(tmp_path):
    player = (
        "class Player:\n    def __init__(self):\n        self.last = 99\n\n    def move(self, n, clock):\n"
    )
    write(
        tmp_path,
        {
            "rubrics/own.toml": '[files]\n"work.py" = ["Player"]\n'
            '[checks.play.one]\nopponent = "bots.Always(1)"\ngames = 6\nlevels = { 100 = 10 }\n',
            "student_template/own/work.py": f"{player}        return 1\n",
            "reference/own/work.py": f"{player}        return min(n, 2)\n",
            "reference/own/bots.py": "class Always:\n  def __init__(self, k): self.move = lambda *_: k",
            "reference/own/play.py": 'AGENT = "Player()"\n' + PLAY.replace("choose(", "agent.move("),
        },
    )
    right = f"{player}        assert n < self.last\n        self.last = n\n        {PERFECT}\n"
    with grader.open_grader(tmp_path / "rubrics/own.toml") as course:
        assert course.grade_files({"work.py": right.encode()}).score == 10
        (untouched,) = course.grade_files({"work.py": f"{player}        return 1\n".encode()}).checks
    assert (untouched.verdict, untouched.function) == (Verdict.UNWRITTEN, "Player.move")


def test_an_extending_rubric_replaces_the_levels_or_scales_them(tmp_path):
    duel(tmp_path)
    for change, expected in [("points = 40", [(50, 15), (80, 40)]), ("levels = { 60 = 7 }", [(60, 7)])]:
        write(tmp_path, {"rubrics/more.toml": f'extends = "duel.toml"\n[checks.play.timid]\n{change}\n'})
        levels = load_plan(tmp_path / "rubrics/more.toml").checks[1].match.levels
        assert [(level.least, level.points) for level in levels] == expected


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("games = 10", "games = 9", "an even number"),
        ("players.timid", "randum", "Did you mean 'random'?"),
        ("players.timid", "players.timd", "the opponent cannot play as play.py asks"),
        ("time_left)", "clock)", "your solution cannot play as play.py asks"),
        ("players.timid", "players", "name a player in that file"),
        ("players.timid", "a random player", 'give "random", "solution" or Python'),
        ('opponent = "players.timid"', "", "a match needs an opponent"),
        ("levels = { 50 = 30, 80 = 80 }", "", "a match needs the points"),
        ("50 = 30, 80", '"0.5" = 30, "0.8"', "a level is a percentage"),
        ("50 = 30, 80", "0.5 = 30, 0.8", "a whole percentage"),
        ("80 = 80", "80 = 10", "They do not add up"),
        ("games = 10", "board.cuont = 5", "Did you mean 'count'?"),
        ("(1 - state[1], ", "(2 - state[1], ", "the winner (0, 1 or None) and a sentence, and not (2,"),
        ("mover(state): return state[1]", "mover(state): return 'AB'[state[1]]", "mover() must give 0 or 1"),
        ("def moves", "def describe(state, move): return mvoe\ndef moves", "play.py, line 4: NameError"),
        ("def moves", "def options", "must define moves()"),
        ("state[0] - move,", "state[0] - __import__('random').randint(1, move),", "uses chance"),
        ('f"choose(', 'f"pick(', "must begin with a name under [files]"),
    ],
)
def test_a_faulty_match_is_explained(tmp_path, old, new, words):
    with pytest.raises(RubricError) as raised:
        load_plan(duel(tmp_path, MATCH.replace(old, new), play=PLAY.replace(old, new)))
    assert words in str(raised.value)


def test_a_shown_call_can_be_pasted_at_pythons_prompt(tmp_path):
    (tmp_path / "agent.py").write_bytes(agent("return 7")["agent.py"])
    shown = command("grade", duel(tmp_path), tmp_path / "agent.py").stdout
    lines = shown[shown.index("  try  ") : shown.index("  expected")].split("\n")
    typed = "\n".join(line[len("  try       ") :] for line in lines)
    done = subprocess.run([sys.executable, "-i"], input=typed, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["7"], done.stderr
