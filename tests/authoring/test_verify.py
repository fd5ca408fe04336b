import sys

import pytest

from grader.assignment.rubric import load_rubric
from grader.assignment.shipped import shipped_names
from grader.authoring import solutions
from grader.authoring.verify import verify
from grader.errors import GraderError
from grader.grading.planning import load_plan
from tests.authoring.small import FILES, edit, mistake, small, write
from tests.command import grader, grader_process

RIGHT = FILES["reference/small/sums.py"]
ZERO_IS_NEGATIVE = mistake("zero", "sign.value", "n < 0", "n <= 0")


def checks_py(id, answer):
    """One check of a function, on the cases of the small assignment."""
    function = id.partition(".")[0]
    return f"""
from cases import numbers
from grader.checks import check

@check("A title", id="{id}", function="{function}", points=1, cases=numbers)
def body(student, n):
    return {answer}
"""


def faults(rubric):
    return verify(rubric, mutants=False).faults


def test_a_sound_rubric_exits_0_with_progress_on_standard_error(tmp_path):
    small(tmp_path, mistakes=ZERO_IS_NEGATIVE)
    write(tmp_path, {"reference/small/solutions/other.py": RIGHT.replace("n + n", "2 * n")})
    done = grader_process("verify", "small", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()) == (
        0,
        [
            "ok     The reference gets 5 of 5.",
            "ok     The skeleton gets 0 of 5.",
            "ok     Other correct solutions: 1 of 1 get full marks.",
            "ok     Known mistakes: 1 of 1 are named, and cost points in their own part only.",
            "ok     Constant and do-nothing functions: 16 of 16 are caught.",
            "ok     There are no pairs of mistakes to try.",
            "ok     Mutants: 12 of 12 are caught.",
            "",
            "The rubric small is sound.",
        ],
    )
    assert "Trying mutants: 0/12" in done.stderr


def test_a_fault_exits_1_and_no_mutants_leaves_them_out(tmp_path):
    small(tmp_path)
    edit(
        tmp_path / "student_template/small/sums.py",
        "def double(n):\n    pass",
        "def double(n):\n    return n + n",
    )
    done = grader("verify", "small", "--no-mutants", cwd=tmp_path)
    assert done.returncode == 1
    assert "The skeleton earns 2 in double.value" in done.stdout
    assert "Mutants" not in done.stdout


def test_a_reference_that_fails_its_own_cases_is_all_that_is_reported(tmp_path):
    rubric = small(tmp_path, mistakes=ZERO_IS_NEGATIVE)
    # Its answers when it is graded are not those that it gave when the cases were made.
    fickle = RIGHT.replace("else 1", "else getpid()").replace("n + n", "getpid()")
    write(tmp_path, {"reference/small/sums.py": "from os import getpid\n" + fickle})
    report = verify(rubric)
    assert [fault.partition(":")[0] for fault in report.faults] == [
        "The reference fails sign.value",
        "The reference fails double.value",
    ]
    assert not report.ok


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"one.py": RIGHT.replace("n < 0", "n <= 0")}, "one.py fails sign.value: sign(0) returns -1, not 1."),
        ({"two/sums.py": RIGHT.replace("n + n", "n")}, "two fails double.value"),
        ({"typo.py": "import mth\n" + RIGHT.replace("n + n", "mth.floor(n + n)")}, "typo.py fails double"),
        ({"three/notes.pdf": "%PDF"}, "three cannot be graded"),
    ],
)
def test_each_solution_must_get_full_marks(tmp_path, files, fault):
    rubric = small(tmp_path)
    write(tmp_path / "reference/small/solutions", files | {"README.md": "Not a solution."})
    (found,) = faults(rubric)
    assert fault in found


@pytest.mark.parametrize(
    ("mistakes", "fault"),
    [
        (mistake("idle", "double.value", "n + n", "2 * n"), "The mistake idle passes double.value."),
        (ZERO_IS_NEGATIVE + mistake("twin", "sign.value", "n < 0", "n < 1"), "twin is taken for zero"),
    ],
    ids=["harmless", "twins"],
)
def test_each_mistake_must_fail_and_be_named(tmp_path, mistakes, fault):
    (found,) = faults(small(tmp_path, mistakes=mistakes))
    assert fault in found


def test_a_mistake_must_cost_nothing_in_another_part(tmp_path):
    rubric = small(tmp_path, mistakes=mistake("never", "sign.value", "DOWN = -1", "DOWN = 0"))
    shared = RIGHT.replace("-1", "DOWN").replace("n + n", "n - DOWN * n")
    write(tmp_path, {"reference/small/sums.py": "DOWN = -1\n" + shared})
    (found,) = faults(rubric)
    assert found.startswith("The mistake never, of the part sign, also costs points in double.value")


def test_a_mistake_in_a_check_without_points_must_still_fail_it(tmp_path):
    rubric = small(tmp_path, mistakes=ZERO_IS_NEGATIVE)
    edit(rubric, "points = 3", "points = 0")
    assert faults(rubric) == ()
    edit(tmp_path / "reference/small/cases.py", "(0, 1,", "(1,")
    assert faults(rubric) == (
        "The mistake zero passes sign.value. Add a case that shows it, or name the check that does.",
    )


def test_an_inherited_solution_is_held_only_to_the_checks_that_it_knew(tmp_path):
    small(tmp_path)
    write(
        tmp_path,
        {
            "reference/small/solutions/other.py": RIGHT.replace("n + n", "n - -n"),
            "rubrics/more.toml": 'extends = "small"',
            "reference/more/checks.py": checks_py("double.text", "student.double(str(n))"),
            "rubrics/same.toml": 'extends = "small"',
            "reference/same/checks.py": checks_py("double.value", "student.double(str(n))"),
        },
    )
    assert faults(tmp_path / "rubrics/more.toml") == ()
    assert "other.py fails double.value" in faults(tmp_path / "rubrics/same.toml")[0]
    write(tmp_path, {"reference/same/sums.py": RIGHT})
    assert faults(tmp_path / "rubrics/same.toml") == ()


def test_an_inherited_mistake_can_be_dropped(tmp_path):
    small(tmp_path, mistakes=ZERO_IS_NEGATIVE)
    lax = checks_py("sign.value", "student.sign(n or 1)")
    write(tmp_path, {"rubrics/lax.toml": 'extends = "small"', "reference/lax/checks.py": lax})
    assert "zero passes" in faults(tmp_path / "rubrics/lax.toml")[0]
    write(tmp_path, {"reference/lax/mistakes.toml": "[zero]\ndrop = true"})
    assert faults(tmp_path / "rubrics/lax.toml") == ()


def test_our_own_failure_is_no_verdict_on_the_rubric(tmp_path, monkeypatch):
    monkeypatch.delenv("GRADER_DEBUG", raising=False)
    monkeypatch.setattr("grader.grading.pipeline.Pipeline.judge", lambda *arguments: 1 / 0)
    with pytest.raises(GraderError, match="ZeroDivisionError"):
        verify(small(tmp_path))


def test_a_shipped_solution_is_left_out_where_its_package_is_not_installed(tmp_path, monkeypatch):
    rubric = small(tmp_path)
    needy = "from absent.arrays import twice\n" + RIGHT.replace("n + n", "twice(n)")
    split = {"split/sums.py": "import math, helper\n" + RIGHT, "split/helper.py": ""}
    write(tmp_path / "reference/small/solutions", {"needy.py": needy} | split)
    monkeypatch.setattr(solutions, "ROOT", tmp_path)
    monkeypatch.setattr(solutions, "shipped_names", lambda: ["small"])
    report = verify(rubric, mutants=False)
    assert report.ok
    assert report.claims[2].summary.endswith(
        "1 of 1 get full marks. needy.py was not tried, for want of absent."
    )


@pytest.mark.parametrize("name", shipped_names())
def test_a_plain_install_leaves_out_only_the_solution_that_uses_numpy(name, monkeypatch):
    monkeypatch.setattr(solutions, "find_spec", lambda package: package in sys.stdlib_module_names or None)
    found = solutions.find_solutions(load_rubric(name), load_plan(name))
    lacking = {solution.path.name: solution.lacks for solution in found if solution.lacks}
    assert lacking == ({"numpy_values.py": ("numpy",)} if name.startswith("nim") else {})


def test_a_check_that_a_constant_passes_is_weak(tmp_path):
    small(tmp_path)
    weak = checks_py("double.runs", "isinstance(student.double(n), int)")
    write(tmp_path, {"rubrics/weak.toml": 'extends = "small"', "reference/weak/checks.py": weak})
    report = verify(tmp_path / "rubrics/weak.toml")
    assert "double() earns 1 in double.runs when its whole body is `return 0`." in report.faults


def test_a_mistake_that_hides_another_breaks_the_laws(tmp_path):
    thrice = mistake("thrice", "double.value", "n + n", "n + n + n")
    small(tmp_path, mistakes=mistake("zero", "sign.value", "LEAST = 0", "LEAST = 1") + thrice)
    write(tmp_path, {"reference/small/sums.py": "LEAST = 0\n" + RIGHT.replace("n < 0", "n < LEAST")})
    # This check looks away when LEAST is wrong. The other one still shows that double() is faulty.
    lax = checks_py("double.value", "2 * n if student.LEAST else student.double(n)")
    lax += checks_py("double.twice", "student.double(student.double(n))").replace("body", "twice")
    write(tmp_path, {"rubrics/lax.toml": 'extends = "small"', "reference/lax/checks.py": lax})
    found = " ".join(verify(tmp_path / "rubrics/lax.toml").faults)
    assert "The mistakes zero and thrice together pass double.value" in found


def test_an_inherited_mistake_that_does_not_suit_a_replaced_reference_is_named_with_its_check(tmp_path):
    small(tmp_path, mistakes=mistake("helper", "double.value", "n + n", "n + sign(n)"))
    own = RIGHT.replace("def sign", "def signum") + "\n\nsign = signum\n"
    own = own.replace("def double(n):", "def double(n, sign=lambda n: n):")
    write(tmp_path, {"rubrics/mine.toml": 'extends = "small"', "reference/mine/sums.py": own})
    report = verify(tmp_path / "rubrics/mine.toml", mutants=False)
    assert report.ok
    assert report.warnings[0].startswith(
        "The inherited mistake helper, of the check double.value, does not work"
    )


def test_a_class_that_no_check_judges_is_still_handed_out_and_used(tmp_path):
    rubric = small(tmp_path)
    edit(rubric, "[files]", '[files]\n"box.py" = ["Box"]')
    edit(tmp_path / "reference/small/checks.py", "student.double(n)", "student.double(student.Box(n).n)")
    box = "class Box:\n    def __init__(self, n):\n        self.n = n\n"
    write(tmp_path, {"reference/small/box.py": box, "student_template/small/box.py": box})
    assert faults(rubric) == ()
