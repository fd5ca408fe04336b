import pytest

EMPTY = "... ... ..."
OPEN = [EMPTY, "... .X. ...", "X.. .O. ...", "XO. .X. ...", "XOX OX. ..O", "XOX XOO OX."]
# A win along each of the eight lines, a win on a full board, and a draw.
FINISHED = {
    "XXX OO. ...": "X",
    "XX. OOO X..": "O",
    "OO. ... XXX": "X",
    "OXX O.X O..": "O",
    "OX. .XO .X.": "X",
    "X.O XXO ..O": "O",
    "XO. OX. ..X": "X",
    "XXO XO. O..": "O",
    "XOX OXO OXX": "X",
    "XOX XOO OXX": None,
}
BEST = {
    "XX. OO. ...": {(0, 2)},  # X wins
    "XX. OO. X..": {(1, 2)},  # O wins
    "X.. OO. ..X": {(1, 2)},  # X blocks
    "XX. .O. ...": {(0, 2)},  # O blocks
    "X.. .O. ..X": {(0, 1), (1, 0), (1, 2), (2, 1)},  # O avoids a fork
    "XOX XOO OX.": {(2, 2)},
}


def board(text):
    return [[None if mark == "." else mark for mark in row] for row in text.split()]


def mover(text):
    return "X" if text.count("X") == text.count("O") else "O"


def free(text):
    return {(row, column) for row in range(3) for column in range(3) if board(text)[row][column] is None}


class TestPlayer:
    @pytest.mark.parametrize("text", OPEN)
    def test_turns(self, work, text):
        assert work.tictactoe.player(board(text)) == mover(text)


class TestActions:
    @pytest.mark.parametrize("text", OPEN)
    def test_free_squares(self, work, text):
        assert sorted(work.tictactoe.actions(board(text))) == sorted(free(text))


class TestResult:
    @pytest.mark.parametrize("text", OPEN)
    def test_marks_a_copy(self, work, text):
        for row, column in free(text):
            before, after = board(text), board(text)
            after[row][column] = mover(text)
            assert work.tictactoe.result(before, (row, column)) == after
            assert before == board(text)

    @pytest.mark.parametrize("action", [(0, 0), (1, 1), (3, 0), (0, 3), (-1, 0), (0, -1)])
    def test_refuses_an_illegal_action(self, work, action):
        result = work.tictactoe.result
        with pytest.raises(Exception):  # noqa: B017 (the handout allows any type)
            result(board("X.. .O. ..."), action)


@pytest.mark.parametrize("text", [*OPEN, *FINISHED])
class TestWinner:
    def test_lines(self, work, text):
        assert work.tictactoe.winner(board(text)) == FINISHED.get(text)


@pytest.mark.parametrize("text", [*OPEN, *FINISHED])
class TestTerminal:
    def test_ends(self, work, text):
        assert work.tictactoe.terminal(board(text)) == (text in FINISHED)


@pytest.mark.parametrize("text", FINISHED)
class TestUtility:
    def test_value(self, work, text):
        assert work.tictactoe.utility(board(text)) == {"X": 1, "O": -1, None: 0}[FINISHED[text]]


class TestMinimax:
    @pytest.mark.parametrize("text", BEST)
    def test_best_action(self, work, text):
        assert work.tictactoe.minimax(board(text)) in BEST[text]

    @pytest.mark.parametrize("text", ["XXX OO. ...", "XOX XOO OXX"])
    def test_finished(self, work, text):
        assert work.tictactoe.minimax(board(text)) is None
