"""The tests of a suite share one session of pytest, and nothing else."""

import pytest

from tests.suites.course import Course, failures

# Each instance would fail after the other, if anything were left of that.
ALONE = {
    "tally.py": "def tally(number):\n    return number\n",
    "conftest.py": """
        import pytest

        @pytest.fixture(scope="session")
        def basket():
            return []

        @pytest.fixture
        def colour():
            return "red"
    """,
    "test_a.py": """
        import logging
        import os
        import warnings

        import pytest
        from tally import tally

        SEEN = []

        @pytest.fixture
        def colour(colour):
            return f"dark {colour}"

        @pytest.fixture(autouse=True)
        def only_here(monkeypatch):
            monkeypatch.setenv("ONLY_IN_A", "1")

        @pytest.mark.parametrize("number", [1, 2])
        def test_fresh(number, basket, colour, tmp_path_factory, caplog, capsys):
            assert tally(number) == number
            assert not SEEN and not basket and "LEFT" not in os.environ
            assert colour == "dark red"
            assert not list(tmp_path_factory.getbasetemp().iterdir())
            assert not os.path.exists("left.txt")
            warnings.warn("this is no error")
            logging.warning("noted")
            assert caplog.messages == ["noted"] and not capsys.readouterr().err
            SEEN.append(number)
            basket.append(number)
            os.environ["LEFT"] = "1"
            tmp_path_factory.mktemp("left")
            open("left.txt", "w").close()
            warnings.simplefilter("error")
    """,
    "test_b.py": """
        import os

        import pytest
        from tally import tally

        def test_other_file(colour):
            assert tally(3) == 3
            assert colour == "red" and "ONLY_IN_A" not in os.environ

        @pytest.mark.parametrize("number", [4, 5])
        def test_changes_pytest(number, request):
            assert tally(number) == number
            assert not hasattr(request.config.option, "left")
            request.config.option.left = True
    """,
}
# A failed test is asked again in a fresh child, where this fails for good. It also fails if pytest is started
# for a test that has no need of that.
NEEDS_ONE_CHILD = """
    import traceback

    asked = []

    def tally(number):
        asked.append(number)
        has_own_run = any(frame.name == "wrap_session" for frame in traceback.extract_stack())
        return number if len(asked) == number and has_own_run == (number > 3) else None
"""


def test_a_test_finds_nothing_left_by_an_earlier_one_in_the_same_session(tmp_path):
    with Course(tmp_path, ALONE) as course:
        result = course.grade("tally.py", text=NEEDS_ONE_CHILD)
    assert len(result.checks) == 5
    assert failures(result) == {}


NAMES = ("first", "second", "third", "fourth")
SUM = "def {}(pile):\n    total = 0\n    while pile:\n        total = total + pile.pop()\n    return total\n"
# Each function uses up the data that it is given.
USED_UP = {
    "piles.py": "\n".join(SUM.format(name) for name in NAMES),
    "test_piles.py": """
        import io
        import unittest
        from unittest.mock import patch

        import pytest
        from piles import first, fourth, second, third

        PILE = [2, 3, 9]

        def test_first():
            assert first(PILE) == 14

        @pytest.fixture
        def more():
            return [9]

        @pytest.mark.parametrize("pile", [[2, 3]])
        def test_second(pile, more):
            assert second(pile) + second(more) == 14

        class Third(unittest.TestCase):
            pile = [2, 3, 9]

            def test_third(self):
                with self.subTest("all"):
                    self.assertEqual(third(self.pile), 14)

        @patch("sys.stdin", io.StringIO("2 3 9"))
        def test_fourth():
            assert fourth([int(word) for word in input().split()]) == 14
    """,
}


@pytest.fixture(scope="module")
def piles(tmp_path_factory):
    with Course(tmp_path_factory.mktemp("piles"), USED_UP, repairs=True) as course:
        yield course


@pytest.mark.parametrize("name", NAMES)
def test_each_edit_is_tried_on_fresh_data(piles, name):
    right = SUM.format(name)
    result = piles.grade("piles.py", (right, right.replace("+", "-")))
    assert [repair.gain for repair in result.repairs] == [1]


def test_an_endless_loop_is_proved_in_spite_of_the_tests_timer(piles):
    right = SUM.format("first")
    result = piles.grade("piles.py", (right, right.replace("total + pile.pop()", "pile[0]")))
    assert "never ends: its loop keeps coming round to the same values" in failures(result)["first"]
