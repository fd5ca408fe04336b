"""Each slip in a rubric of format 1 is refused in one line: the file, the line, and the way out."""

import pytest

from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.authoring.small import edit, write
from tests.command import grader
from tests.released.fixtures import copy_released_starter

CHOICE, CALL = 'kind = "choice"', "best_move(Toy({table}))"

# The text to replace, its replacement, and a part of the message. The slip is on the replacement's last line.
SLIPS = {
    "rubrics/t.toml": [
        ('title = "Tic', 'titel = "Tic', "titel: unknown key. Did you mean 'title'?"),
        ("format = 1", "format = 3", "Is the file for a newer one?"),
        ("format = 1", "cpu_seconds = 3", "It belongs under [limits]."),
        ("format = 1", 'extends = "nmi"', "Did you mean 'nim'?"),
        ("format = 1", 'extends = "nim.toml"', "Did you mean 'nim'?"),
        ("format = 1", 'extends = "t.toml"', "cannot extend itself"),
        ("format = 1", 'drop = ["serch"]', "Did you mean 'search'?"),
        ("format = 1", 'drop = ["search", "game"]', "no checks"),
        ("format = 1", 'reference = "../reference/tt"', "Did you mean 't'?"),
        ("format = 1", r'reference = "..\course"', "Write a path with /"),
        ("format = 1", "limits.cpu_second = 3", "Did you mean 'cpu_seconds'?"),
        ("format = 1", 'limits.memory_mb = "1GB"', 'must be a whole number, not "1GB".'),
        ("format = 1", 'late.due = "friday"', "is not a time like"),
        ("format = 1", 'spellings.bestmove = ["x"]', "Did you mean 'best_move'?"),
        ('"toys.py"]', '"toy.py"]', "Did you mean 'toys.py'?"),
        ('"search.py" =', '"serach.py" =', "Did you mean 'search.py'?"),
        ('"search.py" =', "search.py =", 'as in "nim.py" = ["Nim"]'),
        ('["value", ', '["vaule", ', "Did you mean 'value'?"),
        ("[game]", '[game]\ndrop = ["search"]', "It belongs at the top of the file"),
        ('state = "TicTacToe"', 'state = "Tictactoe"', "Did you mean 'TicTacToe'?"),
        ('board = "board"', 'board = "bord"', "Did you mean 'board'?"),
        ('"X...O....", ', '"X...O...", ', "two different boards"),
        ("points = 15", "point = 15", "checks.game.isover.point: unknown key. Did you mean 'points'?"),
        ("points = 15", 'points = "15"', 'must be a number, not "15".'),
        ("points = 15", "points = -1", "must be at least 0"),
        ("points = 15", "points = nan", "must be a number"),
        ("points = 15", "points = 1,5", "Write a decimal with a point."),
        (CHOICE, 'kind = "choise"', "Did you mean 'choice'?"),
        (CHOICE, "kind = choice", 'Text goes in "quotes".'),
        (CHOICE, "kind = \u201cchoice\u201d", "straight quotes"),
        (CHOICE, CHOICE + "\nhidden = True", "in small letters"),
        (CHOICE, CHOICE + '\nkind = "call"', "set twice"),
        (CHOICE, CHOICE + '\naspect = "shape"', "has no meaning in a choice check"),
        (CHOICE, CHOICE + '\nstand_ins = { valeu = "1" }', "Did you mean 'value'?"),
        (CHOICE, CHOICE + '\nroutes = [{}, { cal = "1" }]', "Did you mean 'call'?"),
        ('"TicTacToe.draw"', '"TicTacToe.drwa"', "Did you mean 'draw'?"),
        ('"toy_games"', '"toy_game"', "Did you mean 'toy_games'?"),
        ('"endgames"', '"endgame"', "checks.search.value.also.cases: there is no function"),
        ('needs = ["game.isover"', 'needs = ["game.is_over"', "Did you mean 'game.isover'?"),
        ('needs = ["game.isover"', 'needs = ["search.early"', "must stand before search.value"),
        (CALL, "bestmove(Toy({table}))", "Did you mean 'best_move'?"),
        (CALL, "best_move(Toy({tabel}))", "Did you mean 'table'?"),
        (CALL, "best_move(Toy(table))", "goes in braces: {table}"),
        (CALL, "best_move(Toy({table})", "is not a Python expression"),
        (CALL, "best_move(Toy({table}), 1)", "takes 1 positional argument"),
        (CALL, "best_move(Toy({'A': 'lost'}))", "For a brace itself, write two."),
        ('shown = "value(Toy({table', 'shown = "value(Toy({tabel', "shown: there is no field"),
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
        ("board: board]", "board: board.x]", "AttributeError"),
        ("isinstance(value, str) and len", "len", "read(None) must give None"),
        ("from typing import Any", "import tictactoe", "beside a student's code"),
    ],
    "reference/t/probes.py": [
        ('work["value"]', 'work["vaule"]', "'vaule' is not under [files]. Did you mean 'value'?"),
        ("sum(move.seen", "sum(move.sen", "Did you mean 'seen'?"),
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


@pytest.fixture
def root(tmp_path):
    copy_released_starter("t", tmp_path)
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
        ("probes.py", "looked_at != 1", "looked_at != 2", "search.early: the reference fails this check"),
        ("cases.py", 'yield {"width"', '{"width"', "widths() must give a list of one or more"),
        ("cases.py", '"accept": best', '"acept": best', "unknown field 'acept'. Did you mean 'accept'?"),
        ("cases.py", "best or [None]", "best", "toy_choices(): accept must be a list of one or more"),
        ("cases.py", '"width": len(moves)', '"width": object()', "A field must be plain data"),
        ("cases.py", "for table in toy_tables(random):", "while table := {'A': 'lost'}:", "limit of 20000"),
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
        ('[checks.minimax.value]\ncases = "toy_valeus"', "line 3: checks.minimax.value.cases: there is no"),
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
