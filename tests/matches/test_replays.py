"""What a student is shown of their matches: the games, and the move that threw one away."""

import json
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

import grader
from grader.errors import RubricError
from grader.grading.planning import load_plan
from grader.matches import replays
from grader.matches.game import Game
from grader.matches.referee import Played
from grader.model.plan import Match, Opponent
from grader.model.result_json import from_data, to_data
from grader.reports.class_page import render_class_page, summarise
from grader.reports.formats import FORMATS, render
from grader.sites.feedback.letters import short_letter
from tests.matches.duel import MATCH, PLAY, agent, duel
from tests.reports.test_schema import SCHEMA, closed

# A state is the moves so far. A, the student, moves at those under TURNS, and ENDS has the winners.
TABLE = """\
def start(first): return ""
def show(state): return f"<{state}>"
def mover(state): return int(state not in TURNS)
def moves(state): return {end[len(state)] for end in ENDS if end.startswith(state)}
def after(state, move): return state + move
def describe(state, move): return f"plays {move}"
def ending(state): return (ENDS[state], "Over.") if state in ENDS else None
def call(state): return f"choose({state!r})"
"""
HIDDEN = MATCH.replace("play.timid", "play.unseen") + 'hidden = true\nopponent_name = "X"\ntitle = "Unseen"\n'
DRAW = "def draw(state): return [[('token', '')] * state[0]], ''\n"
NO_LESSON = "no single move that threw it away"


def replay(turns, ends, *games, opening=0):
    game = Game.load({"play.py": compile(f"TURNS, ENDS = {turns}, {ends}\n{TABLE}", "play.py", "exec")})
    places = (tuple(game.moves(each[:at]).index(move) for at, move in enumerate(each)) for each in games)
    played = [Played(0, opening, moves, 1) for moves in places]
    return replays.lost_games(game, {"id": (Match(Opponent("", "them"), 2, (), ""), played)})["id"]


def test_a_missed_win_may_need_an_extra_turn():
    lesson = replay(["", "b"], {"ax": 1, "ay": 0, "bc": 0, "bd": 1}, "ax").lesson
    assert (lesson.move, lesson.call) == (1, "choose('')")
    assert "plays a" in lesson.text and "If instead it plays b, it can force a win" in lesson.text


def test_the_mark_goes_back_past_a_move_that_only_puts_the_loss_off():
    ends = {"axcx": 1, "axdxex": 1, "axdxey": 0, "ay": 0, "b": None}
    lesson = replay(["", "ax", "axdx"], ends, "axcx").lesson
    assert (lesson.move, lesson.fault) == (1, "walks into a loss")
    assert "force a win within the next 5 moves. If instead it plays b, the opponent cannot" in lesson.text


def test_to_drag_out_a_decided_game_is_no_better_move():
    turns = ["b" * count for count in range(0, 30, 2)]
    assert NO_LESSON in replay(turns, {"ax": 1, "b" * 30: 1}, "ax").lesson.text


def test_a_move_of_the_random_opening_is_never_marked():
    lesson = replay(["", "ax"], {"axcx": 1, "b": 0}, "axcx", opening=2).lesson
    assert lesson.move is None and "from the position that your agent was first given" in lesson.text


def test_the_game_with_the_shortest_lesson_is_shown():
    ends = {"axcx": 1, "bxdxex": 1, "bxdxf": None, "c": None}
    assert replay(["", "ax", "bx", "bxdx"], ends, "axcx", "bxdxex").lesson.move == 5


def test_a_search_that_is_cut_short_claims_nothing(monkeypatch):
    monkeypatch.setattr(replays, "MOST_POSITIONS", 1)
    lesson = replay([""], {"ax": 1, "b": 0}, "ax").lesson
    assert lesson.move is None and lesson.text.endswith(f"{NO_LESSON}.")


def test_a_long_game_keeps_its_end():
    long = "a" * 200
    shown = replay([long], {long + "ax": 1, long + "b": 0}, long + "ax")
    assert len(shown.steps) == replays.MOST_MOVES_SHOWN + 1 and shown.lesson.move == 201
    assert shown.steps[200 - shown.skipped].position == f"<{long}>"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with grader.open_grader(
        duel(tmp_path_factory.mktemp("duel"), MATCH + HIDDEN, play=PLAY + DRAW)
    ) as course:
        yield course.grade_files


@pytest.fixture(scope="module")
def timid(grade):
    return grade(agent("return 1"))


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_the_games_and_the_lesson_of_visible_matches_only(timid, format, monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    report = " ".join(render(format, timid.for_student()).split())
    counts = {"html": "<td>5</td>", "json": '"won": 5', "text": "5 0 5 0", "autolab": "5 0 5 0"}
    assert counts.get(format, "won 5, drawn 0, lost 5, forfeited 0") in report
    assert "it wins at once" in report and "against X" not in report


def test_falling_short_is_not_called_wrong_even_when_hidden(timid):
    assert [check.label for check in timid.for_student().checks[1:]] == ["below the top level"] * 2
    page = render_class_page("duel", [summarise(timid, "page.html")] * 2)
    assert "2 students are below the top level" in page and "won 10, drawn 0, lost 10" in page
    assert "wrong answers" not in page


def test_a_student_who_passes_sees_their_games(grade):
    result = grade(agent("return n % 4 or 1"))
    assert "won 10, drawn 0" in short_letter(result) and "won 10, drawn 0" in render("gradescope", result)


def test_a_forfeited_game_ends_where_no_move_came(grade):
    shown = grade(agent("return 1 if n > 9 else 0")).checks[1].replay
    assert len(shown.board(shown.steps[-1]).rows[0]) in (8, 9)
    assert shown.lesson.move is None and "your agent gives no legal move" in shown.ending


def test_the_calls_for_a_marked_move_and_for_a_forfeit_run_when_pasted(grade, timid, tmp_path):
    work = agent("time_left()\nreturn 0")
    (tmp_path / "agent.py").write_bytes(work["agent.py"])
    forfeit = grade(work).checks[1].counterexample
    for code in (timid.checks[1].replay.lesson.call, f"{forfeit.setup}\n{forfeit.call}"):
        pasted = subprocess.run(
            [sys.executable, "-i"], input=f"{code}\n", cwd=tmp_path, text=True, capture_output=True
        )
        assert pasted.stdout == "0\n", pasted.stderr


def test_a_replay_follows_the_schema_and_reads_back(timid):
    data = json.loads(json.dumps(to_data(timid)))
    Draft202012Validator(closed(SCHEMA)).validate(data)
    assert from_data(data) == timid and timid.checks[1].replay.cells


def test_a_faulty_drawing_is_refused_before_any_grading(tmp_path):
    with pytest.raises(RubricError, match=r"play\.py: draw\(\) gives the unknown shape 'tokn'"):
        load_plan(duel(tmp_path, play=PLAY + DRAW.replace("token", "tokn")))
