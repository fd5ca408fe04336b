import json

import pytest

from tests.suites.course import Course, failures

MODULE = "import random\n\ndef roll():\n    return random.randint(1, 6) + random.random() // 1\n"
NAMES = "from random import randint, random\n\ndef roll():\n    return randint(1, 6) + random() // 1\n"
RIGHT = [
    MODULE,
    NAMES,
    "import random as r\nfrom random import randint as pick\ndef roll(): return pick(1, 6) + r.random() // 1",
    "from random import *\ndef roll(): return randint(1, 6) + random() // 1",
    "def roll():\n    import random\n    return random.randint(1, 6) + random.random() // 1",
]
COMMON = """
import random
from unittest.mock import patch
import dice

@patch("random.randint", return_value=70)
def test_mock(randint):
    assert dice.roll() == 70
    randint.assert_called_once_with(1, 6)

def test_undone(monkeypatch):
    with monkeypatch.context() as inner:
        inner.setattr(random, "randint", lambda low, high: 80)
        assert dice.roll() == 80
    assert dice.roll() <= 6
"""
THROUGH_THE_MODULE = """
def test_attribute():
    with patch("dice.random.randint", return_value=90):
        assert dice.roll() == 90

def test_whole():
    with patch("dice.random") as fake:
        fake.randint, fake.random = (lambda low, high: 50), (lambda: 2)
        assert dice.roll() == 52
    assert dice.roll() <= 6
"""
THROUGH_THE_NAME = """
def test_name():
    with patch("dice.randint", side_effect=lambda low, high: 100 + random.randint(0, 0)):
        assert dice.roll() == 100
    assert dice.roll() <= 6

def test_function_named_as_its_module(monkeypatch):
    monkeypatch.setattr(dice, "random", lambda: 200)
    assert dice.roll() > 200
"""


@pytest.mark.parametrize("solution, tests", [(MODULE, THROUGH_THE_MODULE), (NAMES, THROUGH_THE_NAME)])
def test_a_patch_reaches_work_however_it_imports(tmp_path, solution, tests):
    with Course(tmp_path, {"dice.py": solution, "test_dice.py": COMMON + tests}) as course:
        for text in RIGHT:
            assert failures(course.grade("dice.py", text=text)) == {}, text
        assert "mock" in failures(course.grade("dice.py", ("(1, 6)", "(0, 6)")))

        cells = ["from IPython.display import clear_output, display", "from IPython import display as d"]
        cells.append(
            MODULE.replace("    return", "    clear_output(wait=True); display(d.HTML(''))\n    return")
        )
        notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
        result = course.grader.grade_files({"dice.ipynb": json.dumps(notebook).encode()})
        assert (result.score, list(result.notes)) == (4, ["Graded 'dice.ipynb' as dice.py."])


@pytest.mark.parametrize("target", ["random.randint", "dice.randint"])
def test_a_patch_reaches_a_stand_in_that_imports_otherwise_than_the_work(tmp_path, target):
    solution = (
        "from random import randint\ndef roll(): return randint(1, 6)\ndef both(): return roll() + roll()"
    )
    tests = f"""
    from unittest.mock import patch
    from dice import both, roll

    def test_roll():
        assert 1 <= roll() <= 6

    @patch("{target}", lambda low, high: 50)
    def test_both():
        assert both() == 100
    """
    work = "import random\ndef roll(): return random.randint(1, 6) + 6\ndef both(): return roll() + roll()"
    with Course(tmp_path, {"dice.py": solution, "test_dice.py": tests}) as course:
        assert list(failures(course.grade("dice.py", text=work))) == ["roll"]
