"""Running ``grader play``, and making submissions for it."""

from pathlib import Path

from grader.assignment.rubric import load_rubric
from grader.matches.game_file import load_game
from tests.command import grader

ROOT = Path(__file__).parents[2]


def play(*arguments, keys="", cwd=ROOT):
    done = grader("play", *arguments, keys=keys, cwd=cwd)
    assert "Traceback" not in done.stdout + done.stderr
    return done


def game_of(name):
    return load_game(load_rubric(name)).game


def solutions(name):
    return sorted(
        path for path in (ROOT / "reference" / name / "solutions").iterdir() if path.name[0] not in "._"
    )


def submission(folder, name, old="", new=""):
    """The reference, with one piece of its text replaced."""
    texts = {file: (ROOT / "reference" / name / file).read_text() for file in load_rubric(name).data["files"]}
    assert not old or sum(text.count(old) for text in texts.values()) == 1
    for file, text in texts.items():
        (folder / file).write_text(text.replace(old, new))
    return folder


def line_of(path, code):
    return next(number for number, line in enumerate(path.read_text().split("\n"), 1) if code in line)
