from grader.suites.cutting import Cutter
from grader.suites.settings import Settings

TESTS = """
ANSWERS = {}
ANSWERS["hidden"] = [617 * n for n in range(3)]

def test_visible():
    assert True

def test_hidden():
    assert ANSWERS
"""


def test_a_table_of_answers_goes_only_with_the_test_that_uses_it():
    cutter = Cutter({"test_a.py": TESTS}, Settings())
    assert "617" not in cutter.cut("test_a.py::test_visible")["test_a.py"]
    assert "617" in cutter.cut("test_a.py::test_hidden")["test_a.py"]
