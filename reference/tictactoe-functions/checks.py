"""Each body runs on the reference for the right answer, and then on the student's code."""

from functools import reduce
from itertools import groupby, product, starmap
from random import Random

from probes import unless_it_searches
from tictactoe import Action, Board, actions, initial_state, player, result, terminal, value

from grader.checks import AnyOrder, Case, OneOf, Raises, Student, Unchanged, Work, check, unseen


def moves_on(boards: list[Board]) -> list[tuple[Board, Action]]:
    return [(board, action) for board in boards if not terminal(board) for action in sorted(actions(board))]


def reachable(boards: list[Board]) -> list[Board]:
    following = {str(after): after for after in starmap(result, moves_on(boards))}
    return boards and boards + reachable(list(following.values()))


def optimal(board: Board) -> list[Action]:
    return [action for action in actions(board) if value(result(board, action)) == value(board)]


def choices(boards: list[Board], **fields: int | None) -> list[Case]:
    """With what each move leads to, for the student who picks a wrong one."""

    def outcome(board: Board, action: Action) -> str:
        mover = player(board)
        return OUTCOMES[value(result(board, action)) * (1 if mover == "X" else -1)].format(mover)

    return [
        {"board": board, **fields, "outcomes": {at: outcome(board, at) for at in sorted(actions(board))}}
        for board in boards
    ]


def symmetries(*squares: Action) -> list[Board]:
    """The board after these moves, turned and mirrored in every way."""
    turned = [reduce(result, squares, initial_state())]
    for _ in range(3):
        turned.append([list(row) for row in zip(*turned[-1][::-1], strict=True)])
    return turned + [board[::-1] for board in turned]


OUTCOMES = {1: "a forced win for {}", 0: "a draw with best play", -1: "a forced loss for {}"}
BOARDS = reachable([initial_state()])  # all 5,478, the emptiest first
FINISHED = [board for board in BOARDS if terminal(board)]
PLAYING = [board for board in BOARDS if not terminal(board)]
SOME = PLAYING[:10] + PLAYING[10::40]
TAKEN = [(board, at) for board in SOME for at in product(range(3), repeat=2) if at not in actions(board)]
OFF = [(board, at) for board in SOME[::60] for at in product(range(-3, 5), repeat=2) if {*at} - {0, 1, 2}]

# By the number of free squares. A plain search visits 200 positions from five, and 60,000 from eight.
FREE = {count: list(boards) for count, boards in groupby(PLAYING, lambda board: len(actions(board)))}
# With marks only on the edges, a search that stops short of the end goes wrong however it breaks ties.
TRAPS = [board for board in FREE[6] if actions(board) > {(0, 0), (0, 2), (1, 1), (2, 0), (2, 2)}]
LATE = FREE[1][::40] + FREE[2][::20] + FREE[3][::20] + FREE[4][::20] + FREE[5][::30]
EARLY = FREE[5][::40] + TRAPS + FREE[6][::40] + FREE[7][::40]
# A table that keeps alpha-beta's bounds as if they were values misleads on few boards, most often on these.
BOUNDS = [
    *symmetries((0, 0), (2, 1), (1, 2)),
    *symmetries((0, 0), (0, 2), (2, 1)),
    *symmetries((0, 1), (0, 0), (1, 2)),
    *symmetries((0, 1), (0, 0)),
]
# Every entry of an opening book is tried, but a real search only where it is quick.
# From six free squares every search is, and counting its calls would double its time.
RARE = [
    *choices(FREE[6] + FREE[7], calls=200),
    *choices([board for board in BOUNDS if board in FREE[6]], calls=None),
    *choices([board for board in BOUNDS if board in FREE[7]], calls=50_000),
]
BEST = OneOf(optimal, chance=0.9)  # most moves in most positions are as good as any


# The other functions meet every board. These two meet a sample, so staff add cases that students cannot see.
def moves(random: Random) -> list[tuple[Board, Action]]:
    return moves_on(SOME + unseen(random, PLAYING, 60))


def endgames(random: Random) -> list[Case]:
    return choices(LATE + unseen(random, FREE[3] + FREE[4], 60))


def middlegames(random: Random) -> list[Case]:
    return choices(unseen(random, FREE[5], 12) + EARLY)


@check("player() says whose turn it is", points=12, cases=PLAYING)
def turn(student: Student, board: Board) -> object:
    return student.player(board)


@check("actions() gives every free square", points=10, cases=PLAYING, compare=AnyOrder())
def free(student: Student, board: Board) -> object:
    return student.actions(board)


@check("result() puts the player's mark on the square", points=8, cases=moves)
def mark(student: Student, board: Board, action: Action) -> object:
    return student.result(board, action)


@check("result() leaves its board as it was", points=4, cases=moves_on(SOME[::4]), compare=Unchanged())
def unchanged(student: Student, board: Board, action: Action) -> object:
    return student.result(board, action)


@check("result() refuses a taken square", points=3, cases=TAKEN, compare=Raises())
def taken(student: Student, board: Board, action: Action) -> object:
    return student.result(board, action)


@check("result() refuses a square off the board", points=3, cases=OFF, compare=Raises())
def outside(student: Student, board: Board, action: Action) -> object:
    return student.result(board, action)


@check("winner() says who has three in a line", points=15, cases=BOARDS)
def line(student: Student, board: Board) -> object:
    return student.winner(board)


@check("terminal() says whether the game is over", points=10, cases=BOARDS)
def over(student: Student, board: Board) -> object:
    return student.terminal(board)


@check("utility() scores a finished game", points=5, cases=FINISHED)
def score(student: Student, board: Board) -> object:
    return student.utility(board)


@check("minimax() gives None when the game is over", points=2, cases=FINISHED[::7])
def finished(student: Student, board: Board) -> object:
    return student.minimax(board)


@check("minimax() plays endgames well", points=10, cases=endgames, compare=BEST, seconds=4)
def late(student: Student, board: Board) -> object:
    return student.minimax(board)


@check(
    "minimax() looks to the end", points=18, cases=middlegames, compare=BEST, seconds=20, all_or_nothing=True
)
def early(student: Student, board: Board) -> object:
    return student.minimax(board)


@early.also(cases=choices(FREE[7][::6] + FREE[8] + FREE[9]), shown="minimax({board})")
def opening(student: Student, work: Work, board: Board) -> object:
    return unless_it_searches(work, student.minimax, board)


@early.corners(cases=RARE, shown="minimax({board})")
def rare(student: Student, work: Work, board: Board, calls: int | None) -> object:
    if calls is None:
        return student.minimax(board)
    return unless_it_searches(work, student.minimax, board, most_calls=calls)
