"""A child that fails to suggest edits finds no repair, and says nothing. So no source may make it fail."""

from random import Random

import pytest

from grader.assignment.rubric import load_rubric
from grader.repair.child.suggestions import suggest

SYMPTOMS = (
    "has a syntax error.",
    "raised NameError: name 'state' is not defined.",
    "raised AttributeError: 'Nim' object has no attribute 'rows'.",
    "raised TypeError: 'list' object is not callable.",
    "",
)


def damaged(text, random):
    for _ in range(random.randrange(3)):
        at = random.randrange(len(text))
        text = text[:at] + random.choice(["", "\n", "\t", *"()[]'\":=\\#\xa0\f"]) + text[at + 2 :]
    return text


@pytest.mark.parametrize("name", ["nim", "kalah", "alphabeta"])
def test_edits_of_damaged_solutions_change_lines_that_exist(name):
    random, made = Random(name), 0
    for path in random.choices(sorted(load_rubric(name).references[0].glob("solutions/**/*.py")), k=12):
        text = damaged(path.read_text(), random)
        lines = text.split("\n")
        chosen = random.sample(range(1, len(lines) + 1), min(3, len(lines)))
        for weights in ([], [("work.py", line, 1.0) for line in chosen]):
            request = {
                "sources": [{"path": "work.py", "text": text, "cells": []}],
                "handout": {},
                "functions": ["Nim.moves", "GameTree", "minimax"],
                "sound": [],
                "failing": random.choice(["Nim.moves", "GameTree", "minimax"]),
                "symptom": random.choice(SYMPTOMS),
                "frames": [("work.py", chosen[0])],
                "methods": ["moves", "isover", "draw"],
                "attributes": ["state", "moves", "rows", "player"],
                "weights": weights,
                "tier": random.randrange(3),
                "most": 50,
            }
            for _, patch, _, _ in suggest(request):
                made += 1
                assert all(1 <= line <= len(lines) for line, _ in patch)
    assert made > 20
