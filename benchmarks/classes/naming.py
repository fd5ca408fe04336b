"""Names for students, and for the variables in their code."""

import re
from collections.abc import Mapping
from random import Random

Files = Mapping[str, str]

_FIRST = ("ada", "basil", "cleo", "dario", "edie", "fenwick", "greta", "hugo", "imani", "jun", "kip", "zoe")
_LAST = ("quill", "teacup", "thimble", "marzipan", "oddsock", "nightjar", "larkspur", "puddlejump")

_PREFIXES = ("", "the_", "my_", "this_", "cur_", "some_")
# No word stands in two rows, so renaming never makes two variables one.
_WORDS = {
    "state": ("state", "position", "situation", "pos"),
    "gamestate": ("gamestate", "game", "start", "root_state"),
    "states": ("states", "result", "found", "options"),
    "index": ("index", "i", "row_number", "where"),
    "count": ("count", "n", "size", "length"),
    "taken": ("taken", "k", "amount", "removed"),
    "tree": ("tree", "node", "t", "root"),
    "child": ("child", "subtree", "branch", "kid"),
    "best": ("best", "top", "record", "so_far"),
    "value": ("value", "worth", "outcome", "v"),
    "pit": ("pit", "hole", "choice", "number"),
}
_TOKEN = re.compile(r'"""[\s\S]*?"""|#.*|\.?\w+')


def student(number: int) -> str:
    random = Random(number)
    return f"{random.choice(_LAST)}_{random.choice(_FIRST)}_{number:05}"


def rename(files: Files, random: Random) -> Files:
    """The same program with other variables. Attributes, comments and docstrings stay as they are."""
    names = {name: random.choice(_PREFIXES) + random.choice(words) for name, words in _WORDS.items()}
    return {file: _TOKEN.sub(lambda word: names.get(word[0], word[0]), text) for file, text in files.items()}
