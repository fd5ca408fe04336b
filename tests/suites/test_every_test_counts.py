import pytest

from tests.command import grader
from tests.suites.moving import SUMS, all_that_students_get, failed, graded, new

IMPORTS = "import doctest, sys, unittest\nimport pytest\nimport sums\nfrom sums import double, sign\n"
ONE_CASE = IMPORTS + "class T(unittest.TestCase):\n    def test_it(self): self.assertEqual(double(2), 4)\n"
MARKED = """
@pytest.mark.xfail(condition=False, reason="never")
def test_keyword(): assert double(1) == 2
@pytest.mark.xfail("sys.platform == 'abacus'")
def test_text(): assert double(3) == 6
@pytest.mark.xfail(reason="no words yet")
def test_words(): assert double("one") == "two"
@pytest.mark.skip(reason="next week")
def test_later(): pass
def test_twice(): assert sign(1) == 1
def test_twice(): assert sign(2) == 1
class Lost:
    def test_lost(self): assert sign(0) == 0
class Parts(unittest.TestCase):
    def test_signs(self):
        for n, expected in [(5, 1), (None, 0), (-5, -1)]:
            with self.subTest(n=n):
                if n is None or sign(n) is None:
                    self.skipTest("undecided")
                self.assertEqual(sign(n), expected)
"""
LOADED = """
class Sign(unittest.TestCase):
    def __init__(self, name="test_sign", n=0, expected=0):
        super().__init__(name)
        self.n, self.expected = n, expected
    def test_sign(self): self.assertEqual(sign(self.n), self.expected)
    def test_forgotten(self): pass
def big(): assert double(50) == 100
def load_tests(loader, tests, pattern):
    made = [Sign(n=3, expected=1), Sign(n=-3, expected=-1), unittest.FunctionTestCase(big)]
    return unittest.TestSuite(made)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {
        "sums.py": SUMS,
        "testdouble.py": ONE_CASE,
        "TestMore.py": ONE_CASE,
        "stray.py": ONE_CASE,
        "test_marked.py": IMPORTS + MARKED,
        "test_loaded.py": IMPORTS + LOADED,
        "test_plots.py": "import pytest\npytest.importorskip('no_such_library')\ndef test_plot(): pass\n",
    }
    return new(tmp_path_factory.mktemp("course"), files)


def test_what_either_runner_would_run_counts(course):
    negative, undecided = (SUMS.replace("(n > 0) - (n < 0)", each) for each in ("+(n > 0)", "n > 0 or None"))
    right, wrong, skipping = graded(course[0], SUMS, negative, undecided)
    assert sorted(right) == [
        "More.T_it",
        "loaded.Sign_sign[1]",
        "loaded.Sign_sign[2]",
        "loaded.big",
        "marked.Parts_signs",
        "marked.keyword",
        "marked.text",
        "marked.twice",
        "testdouble.T_it",
    ]
    assert failed(right) == []
    assert sorted(failed(wrong)) == ["loaded.Sign_sign[2]", "marked.Parts_signs"]
    assert "# with n = -3" in wrong["loaded.Sign_sign[2]"].counterexample.call
    assert "it was skipped" in skipping["marked.Parts_signs"].message


def test_the_rest_is_named_with_the_reason_wherever_an_author_looks(course):
    rubric, advice = course
    listed, verified = grader("list", rubric), grader("verify", rubric, "--no-mutants")
    assert (listed.returncode, verified.returncode) == (0, 0)
    for line in (
        "stray.py: no runner finds a file of that name",
        "test_loaded.py::Sign::test_forgotten: load_tests does not return it",
        "test_marked.py::Lost::test_lost: pytest does not collect it",
        "test_marked.py::Parts::test_signs, its subtest (n=None): it is skipped: undecided",
        "test_marked.py::test_later: it is skipped: next week",
        "test_marked.py::test_twice: another test_twice, on line 15, replaces it",
        "test_marked.py::test_words: it is expected to fail: no words yet",
        "test_plots.py: it is skipped: could not import 'no_such_library'",
    ):
        assert [line in text for text in (advice, listed.stderr, verified.stdout)] == [True] * 3, line


CHECKS = """
class CheckSums:
    def check_double(self): assert double(2) == 4
    def check_secret(self): assert double(617) == 1234
    @pytest.mark.slow
    def check_slow(self): assert double(10**6)
"""
SETTINGS = """\
python_files = check_*.py
python_classes = Check
python_functions = check
norecursedirs = old
addopts = -m "not slow" --ignore=spec/check_draft.py --cov=sums
"""


def test_pytests_settings_say_what_is_collected(tmp_path):
    files = {
        "sums.py": SUMS,
        "setup.cfg": "[tool:pytest]\n" + SETTINGS,
        "spec/check_sums.py": IMPORTS + CHECKS,
        "spec/check_draft.py": IMPORTS + CHECKS,
        "spec/check_mac.py": IMPORTS + CHECKS,
        "spec/conftest.py": "collect_ignore = ['check_mac.py']",
        "spec/old/check_sums.py": IMPORTS + CHECKS,
        "spec/test_python2.py": "print 'gone'",
    }
    rubric, advice = new(tmp_path, files)
    for line in (
        "spec/check_draft.py: setup.cfg says to ignore it",
        "spec/check_mac.py: a conftest.py says to ignore it",
        "spec/check_sums.py::CheckSums::check_slow: pytest's settings or a conftest.py deselect it",
        "spec/old/check_sums.py: pytest does not look in spec/old",
        "spec/test_python2.py: its name does not match python_files in setup.cfg",
    ):
        assert line in advice
    rubric.write_text(rubric.read_text().replace("secret = { points = 1 }", "secret = { hidden = true }"))
    [right] = graded(rubric, SUMS)
    assert (len(right), failed(right)) == (2, [])
    assert "617" not in all_that_students_get(rubric)


def test_a_strict_xfail_that_passes_is_a_failure_as_in_pytest(tmp_path):
    files = {
        "sums.py": SUMS,
        "pyproject.toml": "[tool.pytest.ini_options]\nxfail_strict = true\n",
        "test_sums.py": IMPORTS + "@pytest.mark.xfail\ndef test_one(): assert double(1) == 2\n",
    }
    with pytest.raises(
        AssertionError, match="test_one fails on the solution: it passes, but has a strict xfail"
    ):
        new(tmp_path, files)
