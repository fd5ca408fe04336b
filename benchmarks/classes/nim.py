"""Right answers to ``nim``, put together from parts that students write in different ways."""

from random import Random

from benchmarks.classes.naming import Files

_ROWS = ("list(rows)", "tuple(rows)", "rows[:]", "sorted(rows)", "[count for count in rows if count]")
_OPPONENT = ("1 - self.player", "(self.player + 1) % 2", "0 if self.player else 1", "self.player ^ 1")
_ISOVER = (
    "sum(self.rows) == 1",
    "[count for count in self.rows if count > 0] == [1]",
    "list(filter(None, self.rows)) == [1]",
)
# The three readings: every removal is a move, a finished state has none, and none empties the board.
_ALLOWED = ("", "not self.isover()", "taken < sum(self.rows)")

_NIM = """\
class Nim:
    def __init__(self, rows, player=0):
        self.rows = {rows}
        self.player = player

{moves}
    def isover(self):
        return {isover}

    def draw(self):
        return False
"""
_MOVES = (
    """\
    def moves(self):
        states = []
        for index, count in enumerate(self.rows):
            for taken in range(1, count + 1):{skip}
                rows = list(self.rows)
                rows[index] -= taken
                states.append(Nim(rows, {opponent}))
        return states
""",
    """\
    def moves(self):
        for index in range(len(self.rows)):
            for taken in range(self.rows[index], 0, -1):{skip}
                rows = [*self.rows[:index], self.rows[index] - taken, *self.rows[index + 1 :]]
                yield Nim(rows, {opponent})
""",
    """\
    def take(self, index, taken):
        rows = list(self.rows)
        rows[index] = rows[index] - taken
        return Nim(rows, {opponent})

    def moves(self):
        return [
            self.take(index, taken)
            for index, count in enumerate(self.rows)
            for taken in range(1, count + 1){only}
        ]
""",
)

_TREE = """\
class GameTree:
    def __init__(self, gamestate):
        self.state = gamestate
"""
_CHILDREN = (
    """\
        self.moves = [GameTree(state) for state in gamestate.moves()]
""",
    """\
        self.moves = tuple(map(GameTree, gamestate.moves()))
""",
    """\
        self.moves = []
        if not gamestate.isover():
            for state in gamestate.moves():
                self.moves.append(GameTree(state))
""",
    """\
        self._children = None

    @property
    def moves(self):
        if self._children is None:
            self._children = [GameTree(state) for state in self.state.moves()]
        return self._children
""",
)

_MINIMAX = """\
def minimax(tree):
    if tree.state.isover():
        return -1
    if tree.state.draw():
        return 0
{value}

def best_move(tree):
    if tree.state.isover() or tree.state.draw() or not tree.moves:
        return None
{choice}"""
_VALUE = (
    """\
    return max((-minimax(child) for child in tree.moves), default=1)
""",
    """\
    if not tree.moves:
        return 1
    return -min([minimax(child) for child in tree.moves])
""",
    """\
    best = -1 if tree.moves else 1
    for child in tree.moves:
        value = -minimax(child)
        if value == 1:
            return value
        best = max(best, value)
    return best
""",
)
_CHOICE = (
    """\
    return min(tree.moves, key=minimax).state
""",
    """\
    value = minimax(tree)
    for child in tree.moves:
        if minimax(child) == -value:
            return child.state
""",
    """\
    best, state = -2, None
    for child in tree.moves:
        value = -minimax(child)
        if value >= best:
            best, state = value, child.state
    return state
""",
)

# Each is a file, a text in it, and what makes that loop for ever.
_HANGS = (
    ("nim.py", "    def moves(self):\n", "        while sum(self.rows) > 0:\n            taken = 1\n"),
    ("gametree.py", "self.state = gamestate\n", "        while not gamestate.isover():\n            pass\n"),
    ("minimax.py", "def minimax(tree):\n", "    while tree.moves:\n        child = tree.moves\n"),
)


def right(random: Random) -> Files:
    pick = random.choice
    allowed = pick(_ALLOWED)
    moves = pick(_MOVES).format(
        opponent=pick(_OPPONENT),
        skip=allowed and f"\n                if not ({allowed}):\n                    continue",
        only=allowed and f"\n            if {allowed}",
    )
    return {
        "nim.py": _NIM.format(rows=pick(_ROWS), moves=moves, isover=pick(_ISOVER)),
        "gametree.py": _TREE + pick(_CHILDREN),
        "minimax.py": _MINIMAX.format(value=pick(_VALUE), choice=pick(_CHOICE)),
    }


def with_own_attributes(random: Random) -> Files:
    """Right too, though only a grader that finds the student's attributes can tell."""
    files = right(random)
    board, turn = random.choice((".piles", ".heaps", "._rows")), random.choice((".turn", ".to_move"))
    return {**files, "nim.py": files["nim.py"].replace(".rows", board).replace(".player", turn)}


def hanging(random: Random) -> Files:
    files = right(random)
    file, place, loop = random.choice(_HANGS)
    return {**files, file: files[file].replace(place, place + loop)}
