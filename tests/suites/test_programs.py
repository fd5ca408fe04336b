"""Tests that run a script which reads input and prints."""

import pytest

from tests.suites.course import Course, failures

GUESS = """\
\"\"\"Says whether each guess is too low or too high.\"\"\"
import sys

secret = int(sys.argv[1]) if sys.argv[1:] and sys.argv[1].isdigit() else 7
while (guess := int(input("Guess? "))) != secret:
    print("low" if guess < secret else "high")
print("right")
"""
TESTS = """\
import io, runpy, subprocess, sys
from pathlib import Path
from unittest.mock import patch

HERE = Path(__file__).parent

def test_runpy(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\\n7\\n"))
    runpy.run_path(str(HERE / "guess.py"), run_name="__main__")
    assert capsys.readouterr().out.endswith("low\\nGuess? right\\n")

def test_module(capsys):
    with patch("builtins.input", side_effect=["7"]):
        runpy.run_module("guess", run_name="__main__")
    assert capsys.readouterr().out == "right\\n"

def test_run():
    assert (HERE / "guess.py").exists()
    command = [sys.executable, HERE / "guess.py", "3"]
    done = subprocess.run(command, input="1\\n9\\n3\\n", capture_output=True, text=True)
    assert done.stdout == "Guess? low\\nGuess? high\\nGuess? right\\n"

def test_check_output():
    output = subprocess.check_output("python3 -u -m guess", shell=True, input=b"7\\n", timeout=5)
    assert output == b"Guess? right\\n"

def test_popen():
    process = subprocess.Popen(["python", "guess.py"], stdin=-1, stdout=-1, stderr=-1, encoding="utf8")
    assert process.poll() is None
    output, errors = process.communicate("x\\n", 1)
    assert process.returncode == 1 and "ValueError" in errors
"""
ANOTHER_WAY = """\
import sys

def main():
    secret = int(sys.argv[1]) if len(sys.argv) == 2 else 7
    while True:
        guess = int(input("Guess? "))
        if guess == secret:
            print("right")
            exit()
        print(["high", "low"][guess < secret])

if __name__ == "__main__":
    main()
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with Course(tmp_path_factory.mktemp("guess"), {"guess.py": GUESS, "test_guess.py": TESTS}) as made:
        yield made


def test_a_script_with_no_function_is_graded_and_none_of_it_is_handed_out(course):
    skeleton = (course.root / "student_template/hw/guess.py").read_text()
    assert skeleton == GUESS.partition("\n")[0] + "\n\nraise NotImplementedError\n"
    assert set(failures(course.grade("guess.py", text=skeleton)).values()) == {"guess.py is not written yet."}
    result = course.grade("guess.py", text=ANOTHER_WAY)
    assert (failures(result), result.status.value, result.notes) == ({}, "graded", ())


def test_feedback_shows_what_was_typed_and_the_first_line_that_differs(course):
    said = failures(course.grade("guess.py", ('"high"', '"hi"')))
    assert list(said) == ["run"]
    assert r"in line 2: 'Guess? hi\n' != 'Guess? high\n'" in said["run"]
    assert "python guess.py 3, with '1', '9' and '3' typed, printed" in said["run"]


def test_a_crash_in_a_process_is_shown_with_its_line(course):
    result = course.grade("guess.py", ("guess < secret", "guess < None"))
    crashed = [(check.id, check.location.line) for check in result.checks if "TypeError" in check.message]
    assert crashed == [("guess.runpy", 6), ("guess.run", 6)]


def test_a_program_still_starts_no_process(course):
    start = "import subprocess; subprocess.run([sys.executable, '-c', 'pass'])\nsecret ="
    result = course.grade("guess.py", ("\nsecret =", f"\n{start}"))
    if "processes" not in result.protections:
        pytest.skip("nothing here keeps code from starting a process")
    assert (result.score, result.status.value) == (0, "needs_review")


def test_a_faulty_function_does_not_cost_the_program_that_uses_it(tmp_path):
    solution = "def half(n):\n    return n // 2\n\nnumber = int(input())\nprint('Half:', half(number))"
    tests = """
    import subprocess, sys, unittest
    from unittest.mock import patch
    with patch("builtins.input", lambda: "0"):
        from halves import half

    class Halves(unittest.TestCase):
        def test_half(self):
            self.assertEqual(half(5), 2)

        def test_run(self):
            for number in (4, 9):
                with self.subTest(number=number):
                    output = subprocess.check_output([sys.executable, "halves.py"], input=b"%d" % number)
                    self.assertEqual(output, b"Half: %d\\n" % (number // 2))
    """
    with Course(tmp_path, {"halves.py": solution, "test_halves.py": tests}) as course:
        result = course.grade("halves.py", ("//", "/"))
        assert (list(failures(result)), result.status.value, result.notes) == (["Halves_half"], "graded", ())
        said = failures(course.grade("halves.py", ("Half:", "half")))["Halves_run"]
        assert "number=4. python halves.py, with '4' typed, printed 'half 2" in said
