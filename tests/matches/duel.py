"""An assignment for the tests of matches: take one, two or three, and whoever takes the last wins."""

from tests.authoring.small import write

SOLUTION = """\
def search(n, depth):
    if n == 0:
        return -1
    return max(-search(n - k, depth - 1) for k in (1, 2, 3) if k <= n) if depth else 0


def choose(n, time_left):
    return max((k for k in (1, 2, 3) if k <= n), key=lambda k: -search(n - k, 1))
"""
SEARCH = SOLUTION[: SOLUTION.index("def choose")]
SKELETON = """\
def search(n, depth):
    raise NotImplementedError


def choose(n, time_left):
    raise NotImplementedError
"""
PLAY = """\
def start(first, count=21): return count, first
def show(state): return "o" * state[0]
def mover(state): return state[1]
def moves(state): return [k for k in (1, 2, 3) if k <= state[0]]
def after(state, move): return state[0] - move, 1 - state[1]
def ending(state): return None if state[0] else (1 - state[1], "None is left.")
def call(state): return f"choose({state[0]}, time_left)"
"""
CHECKS = """\
from grader.checks import check

@check("search() is right", id="search.value", points=20, cases=[(n, d) for n in range(7) for d in range(4)])
def value(student, n, depth):
    return student.search(n, depth)
"""
MATCH = """\
[checks.play.timid]
opponent = "players.timid"
games = 10
levels = { 50 = 30, 80 = 80 }
"""
RUBRIC = """\
given = ["players.py"]
[files]
"agent.py" = ["search", "choose"]
[limits]
move_seconds = 0.01
"""


def duel(root, matches=MATCH, **files):
    """Further files are named as play="…", and go into the reference folder."""
    write(
        root,
        {
            "rubrics/duel.toml": RUBRIC + matches,
            "student_template/duel/agent.py": SKELETON,
            "student_template/duel/players.py": "def timid(n, time_left):\n    return 1\n",
            "reference/duel/agent.py": SOLUTION,
            "reference/duel/checks.py": CHECKS,
            "reference/duel/play.py": PLAY,
        }
        | {f"reference/duel/{name}.py": text for name, text in files.items()},
    )
    return root / "rubrics/duel.toml"


def agent(body, top=""):
    """Work with a right search(), whose choose() starts on line 8 if there is nothing on top."""
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return {"agent.py": f"{top}{SEARCH}def choose(n, time_left):\n{lines}".encode()}
