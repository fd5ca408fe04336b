"""Small classes to grade, and ways to look at a results folder."""

import csv
import json
import time
from pathlib import Path

import psutil

from tests.sites.layouts import write_folder

ROOT = Path(__file__).parents[2]
RIGHT = {
    name: (ROOT / "reference/nim" / name).read_text() for name in ("nim.py", "gametree.py", "minimax.py")
}
NO_MINIMAX = {name: text for name, text in RIGHT.items() if name != "minimax.py"}


def write_class(path, **students):
    return write_folder(
        path, {f"{who}/{n}": text for who, work in students.items() for n, text in work.items()}
    )


def results(out):
    found = (json.loads(path.read_bytes()) for path in sorted((out / "results").iterdir()))
    return {result["student"]["id"]: result for result in found}


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def scores(out):
    return {row["id"]: row for row in table(out / "scores.csv")}


def contents(out):
    """What a reader of the folder sees."""
    paths = (*out.glob("results/*"), *out.glob("feedback/*"), out / "scores.csv", out / "index.html")
    return {path.relative_to(out): path.read_bytes() for path in paths}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
