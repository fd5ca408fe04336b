import sys
from xml.etree import ElementTree

import pytest

from tests.selfcheck.course import SOLUTION, WRONG, run, write, write_course


@pytest.fixture
def rubric(tmp_path):
    return write_course(tmp_path / "course")


def run_pytest(*arguments, cwd):
    command = (sys.executable, "-m", "pytest", "-p", "grader.pytest_plugin", "-p", "no:cacheprovider")
    return run(*command, *arguments, cwd=cwd, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)


def test_pytest_finds_the_plugin_by_itself(pytestconfig):
    assert pytestconfig.getoption("grade") is None


def test_unasked_it_loads_nothing_and_collects_as_usual(tmp_path):
    test = """
import sys
def test_it():
    assert {name for name in sys.modules if name.startswith("grader")} == {"grader", "grader.pytest_plugin"}
"""
    assert "1 passed" in run_pytest(cwd=write(tmp_path, {"test_own.py": test})).stdout


def test_each_check_is_a_test_and_the_submissions_own_tests_are_not(rubric, tmp_path):
    own = {"tests/test_own.py": "open('imported', 'w')", "pytest.ini": "[pytest]\ntestpaths = tests\n"}
    work = write(tmp_path / "work", {"sums.py": WRONG, **own})
    done = run_pytest("--grade", rubric, "--junitxml", tmp_path / "report.xml", cwd=work)
    assert done.returncode == 1
    assert "double.small: double() doubles" in done.stdout
    assert "expected  6\nactual    9" in done.stdout
    assert "work: Score: 3 / 10 (graded)" in done.stdout
    assert not (work / "imported").exists()
    cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    assert [
        (c.get("name"), c.find("failure") is None, c.find(".//property").get("value")) for c in cases
    ] == [
        ("double.small", False, "0"),
        ("double.large", False, "0"),
        ("negate.small", True, "2"),
        ("negate.shared", True, "1"),
    ]


def test_paths_keywords_and_the_ids_that_an_editor_passes_back(rubric, tmp_path):
    write(tmp_path, {"ada/sums.py": SOLUTION, "bo.py": WRONG})
    listed = run_pytest(
        "--grade", rubric, "ada", "bo.py", "-k", "small", "--collect-only", "-q", cwd=tmp_path
    )
    ids = listed.stdout.splitlines()[:4]
    assert ids == ["ada::double.small", "ada::negate.small", "bo.py::double.small", "bo.py::negate.small"]
    done = run_pytest("--grade", rubric, "-x", *ids[1:], cwd=tmp_path)
    assert "1 failed, 1 passed" in done.stdout


def test_no_work_fails_every_check_with_the_cause(rubric, tmp_path):
    (tmp_path / "empty").mkdir()
    done = run_pytest("--grade", rubric, "empty", cwd=tmp_path)
    assert "4 failed" in done.stdout
    assert "The submission is empty." in done.stdout


def test_wrong_usage_is_one_line(rubric, tmp_path):
    for arguments, words in (
        (["nimm"], "no assignment named 'nimm'"),
        ([rubric, ".::treble"], "no check 'treble'"),
        ([rubric, "nowhere"], "not found"),
    ):
        done = run_pytest("--grade", *arguments, cwd=tmp_path)
        assert done.returncode == 4
        assert words in done.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "[pytest]\npythonpath = .\naddopts = -p theirs -k nothing\n"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-p no:grader --basetemp=.'\n"),
        ("tox.ini", "not [ settings"),
    ],
    ids=["a plugin", "options", "unreadable"],
)
def test_a_students_settings_and_conftest_have_no_effect(rubric, tmp_path, name, text):
    mark = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files = {"sums.py": WRONG, name: text, "theirs.py": mark, "conftest.py": mark, "tests/conftest.py": mark}
    work = write(tmp_path / "ada", files)
    before = sorted(tmp_path.rglob("*"))
    done = run(sys.executable, "-m", "pytest", f"--grade={rubric}", work, cwd=tmp_path)
    assert "ada: Score: 3 / 10 (graded)" in done.stdout
    assert [path for path in sorted(tmp_path.rglob("*")) if "__pycache__" not in path.parts] == before


def test_called_from_python_it_runs_no_conftest_and_refuses_settings_that_it_found(rubric, tmp_path):
    work = write(tmp_path / "ada", {"sums.py": WRONG, "conftest.py": "raise SystemExit('ran')"})
    code = f"import pytest; pytest.main(['--grade', {str(rubric)!r}, 'ada'])"
    assert "ada: Score: 3 / 10" in run(sys.executable, "-c", code, cwd=tmp_path).stdout
    write(work, {"pytest.ini": "[pytest]\n"})
    assert "may be a student's" in run(sys.executable, "-c", code, cwd=tmp_path).stderr
