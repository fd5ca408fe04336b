"""Each slip in an assignment is refused in one line: the file, the line, and the way out."""

import pytest

from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.authoring.small import edit, write
from tests.command import grader
from tests.released.fixtures import copy_released_starter

POINTS, CALL = "game.isover.points = 15", "student.best_move(game.toy(table))"

# The text to replace, its replacement, and a part of the message. The slip is on the replacement's last line.
SLIPS = {
    "rubrics/t.toml": [
        ('title = "Tic', 'titel = "Tic', "titel: unknown key. Did you mean 'title'?"),
        ("format = 2", "format = 3", "Is the file for a newer one?"),
        ("format = 2", "cpu_seconds = 3", "It belongs under [limits]."),
        ("format = 2", 'extends = "nmi"', "Did you mean 'nim'?"),
        ("format = 2", 'extends = "nim.toml"', "Did you mean 'nim'?"),
        ("format = 2", 'extends = "t.toml"', "cannot extend itself"),
        ("format = 2", 'drop = ["serch"]', "Did you mean 'search'?"),
        ("format = 2", 'drop = ["search", "game"]', "no checks"),
        ("format = 2", 'reference = "../reference/tt"', "Did you mean 't'?"),
        ("format = 2", r'reference = "..\course"', "Write a path with /"),
        ("format = 2", "limits.cpu_second = 3", "Did you mean 'cpu_seconds'?"),
        ("format = 2", 'limits.memory_mb = "1GB"', 'must be a whole number, not "1GB".'),
        ("format = 2", 'late.due = "friday"', "is not a time like"),
        ("format = 2", 'spellings.bestmove = ["x"]', "Did you mean 'best_move'?"),
        ('"toys.py"]', '"toy.py"]', "Did you mean 'toys.py'?"),
        ('"search.py" =', '"serach.py" =', "Did you mean 'search.py'?"),
        ('"search.py" =', "search.py =", 'as in "nim.py" = ["Nim"]'),
        ('["value", ', '["vaule", ', "Did you mean 'value'?"),
        ("[checks]", '[limits]\ndrop = ["search"]', "It belongs at the top of the file"),
        ("points = 15", "point = 15", "checks.game.isover.point: unknown key. Did you mean 'points'?"),
        ("points = 15", 'points = "15"', 'must be a number, not "15".'),
        ("points = 15", "points = -1", "must be at least 0"),
        ("points = 15", "points = nan", "must be a number"),
        ("points = 15", "points = 1,5", "Write a decimal with a point."),
        ("format = 2", "name = noughts", 'Text goes in "quotes".'),
        (POINTS, POINTS + "\ngame.isover.title = \u201cLines\u201d", "straight quotes"),
        (POINTS, POINTS + "\ngame.isover.hidden = True", "in small letters"),
        (POINTS, f"{POINTS}\n{POINTS}", "set twice"),
        (POINTS, POINTS + '\ngame.draw.function = "TicTacToe.drwa"', "Did you mean 'draw'?"),
    ],
    "reference/t/checks.py": [
        ("endgames, toy_games", "endgames, toy_game", "toy_game"),
        ("cases=endgames", "cases=endgame", "Did you mean 'endgames'?"),
        (CALL, "student.best_move(game.toy(tabel))", "Did you mean 'table'?"),
        (CALL, "student.best_move(game.toy(table)", "SyntaxError"),
        (CALL, "student.best_move(game.toy(table), 1)", "takes 1 positional argument"),
        ("sum(move.seen", "sum(move.sen", "Did you mean 'seen'?"),
    ],
    "reference/t/search.py": [
        ("best = -1", "best = = -1", "SyntaxError"),
        ("best = -1", "best = 1 // 0", "in the check search.value, ZeroDivisionError"),
        ("best = -1", "input()", "EOFError"),
        ("best = -1", "raise SystemExit(0)", "SystemExit"),
        ("max(best,", "max(bets,", "Did you mean 'best'?"),
        ("return min(", "return mni(", "in the check search.best_move, NameError"),
        ("from typing import Any", "import tictacto", "Did you mean 'tictactoe'?"),
    ],
    "reference/t/states.py": [
        ("mark.strip", "mark.stirp", "Did you mean 'strip'?"),
        ("import Any", "import Any\nFORMS = [lambda board: board.x]", "AttributeError"),
        ("isinstance(value, str) and len", "len", "read(None) must give None"),
        ("from typing import Any", "import tictactoe", "beside a student's code"),
    ],
    "reference/t/probes.py": [
        ('work["value"]', 'work["vaule"]', "'vaule' is not under [files]. Did you mean 'value'?"),
        ("state.moves", "state.mvoes", "Did you mean 'moves'?"),
        ("from typing import Any", "from search import value", "beside a student's code"),
    ],
    "reference/t/mistakes.toml": [
        ('"game.draw"', '"game.drw"', "Did you mean 'game.draw'?"),
        ('hint = "Being', 'hnt = "Being', "Did you mean 'hint'?"),
        ('"-value(move)"', '"-value(mov)"', "The nearest line is 'best = max(best, -value(move))'."),
        ('"-value(move)"', '"value"', "stands 4 times"),
        ('new = "value(move)"', 'new = "value(move"', "leaves a syntax error"),
        ('new = "value(move)"', 'new = ["a", "b"]', "one text for each in old"),
        ("[always-x]", '[always-x]\nfile = "search"', "Did you mean 'search.py'?"),
    ],
}


PROBES = """from typing import Any

def values_after(work: Any, state: Any) -> list[int]:
    return sorted(work["value"](move) for move in state.moves())
"""
PROBING = """
from probes import values_after

@check("value() is right after each move", id="search.after", function="value", points=1, cases=toy_games)
def after(work, game, table):
    return values_after(work, game.toy(table))
"""


@pytest.fixture
def root(tmp_path):
    """The starter, with one more check that calls a probe."""
    copy_released_starter("t", tmp_path)
    folder = tmp_path / "reference/t"
    write(folder, {"probes.py": PROBES, "checks.py": (folder / "checks.py").read_text() + PROBING})
    return tmp_path


def refusal(rubric):
    with pytest.raises(RubricError) as caught:
        load_plan(rubric)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(("file", "old", "new", "words"), [(f, *slip) for f in SLIPS for slip in SLIPS[f]])
def test_a_slip_is_named_with_its_line(root, file, old, new, words):
    line = ((root / file).read_text().partition(old)[0] + new).count("\n") + 1
    edit(root / file, old, new)
    message = refusal(root / "rubrics/t.toml")
    assert message.startswith(f"{root / file}, line {line}: ")
    assert words in message


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("states.py", "def read(", "def raed(", "states.py must define the function read"),
        ("states.py", '("square"', '("sqare"', "unknown shape 'sqare'. Did you mean 'square'?"),
        ("states.py", ', f"The board {board}"', "", "states.py: draw() must give rows"),
        ("checks.py", '= "TicTacToe"', '= "Tictactoe"', "Did you mean 'TicTacToe'?"),
        ("checks.py", "    samples =", '    board = "bord"\n    samples =', "Did you mean 'board'?"),
        ("checks.py", '"X...O....", ', '"X...O...", ', "two different boards"),
        ("checks.py", "Toy({table}))", "Toy({tabel}))", "search.early: shown names 'tabel'"),
        ("checks.py", "looked_at != 1", "looked_at != 2", "search.early: the reference fails this check"),
        ("cases.py", 'yield {"width"', '{"width"', "wide_wins() must give a list of one or more"),
        ("cases.py", '{"table": table}', '{"table": table, "acept": [1]}', "Did you mean 'accept'?"),
        (
            "cases.py",
            '{"table": table}',
            '{"table": table, "accept": []}',
            "search.value: accept must be a list",
        ),
        ("cases.py", '"width": len(moves)', '"width": lambda: 1', "a case holds what cannot be sent"),
        ("cases.py", 'for moves in ("BC", "BCDEF"):', 'while moves := "BC":', "limit of 20000"),
    ],
)
def test_a_fault_that_has_no_one_line_is_named_by_its_function(root, file, old, new, words):
    edit(root / "reference/t" / file, old, new)
    assert words in refusal(root / "rubrics/t.toml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "[checks.nim.move]\npoints = 3",
            "line 2: checks.nim.move: there is no check 'nim.move'. Did you mean",
        ),
        ('[checks."nim.moves"]\npoint = 3', "line 3: checks.nim.moves.point: unknown key."),
        ("[checks.nim]\npoints = 3", "line 3: checks.nim.points: must be a check"),
        ('[checks.minimax.value]\nfunction = "minmax"', "line 3: checks.minimax.value.function: there is no"),
    ],
)
def test_a_slip_in_an_extension_is_placed_in_the_extension(tmp_path, text, words):
    write(tmp_path, {"mine.toml": f'extends = "nim"\n{text}'})
    assert refusal(tmp_path / "mine.toml").startswith(f"{tmp_path / 'mine.toml'}, {words}")


@pytest.mark.parametrize("command", [["grade", "t", "student_template/t"], ["verify", "t"]])
def test_the_command_exits_2_and_scores_nobody(root, command):
    edit(root / "reference/t/search.py", "return min(", "return mni(")
    done = grader(*command, cwd=root)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        ("{4: 1}", "outcomes must give words for each move"),
        ("['a win']", "outcomes must give words for each move"),
        ("{4: 'a win'}", "states.py: place() gives (4, 4), which is no (row, column) of draw()"),
    ],
)
def test_a_faulty_account_of_the_moves_is_refused(root, outcomes, words):
    edit(root / "reference/t/cases.py", '{"board": board}', f'{{"board": board, "outcomes": {outcomes}}}')
    edit(root / "reference/t/states.py", "def read(", "place = lambda board, move: (move, move)\ndef read(")
    assert words in refusal(root / "rubrics/t.toml")
