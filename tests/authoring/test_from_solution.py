import base64
import json
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from grader.api import open_grader
from grader.authoring.from_solution import assignment_from
from grader.errors import UsageError
from grader.grading.planning import load_plan
from grader.platforms.bundle import assemble
from tests.authoring.small import edit, write
from tests.command import grader
from tests.suites.moving import all_that_students_get

SHOP = '''\
"""A till."""
from pathlib import Path

RATE = 2
_SECRET_TABLE = {}


class Refused(ValueError):
    """A price is below zero."""


def _secret_helper(price):
    return price * RATE


def taxed(price):
    """With tax."""
    # a secret comment
    if price < 0:
        raise Refused(price)
    return _secret_helper(price)


def total(prices):
    return sum(taxed(price) for price in prices)


def currency():
    return Path("sign.txt").read_text()


class Till:
    def __init__(self):
        self.sold = []

    def sell(self, price):
        self.sold.append(price)


SECRET_EXAMPLE = total([1])

if __name__ == "__main__":
    print("secret")
'''
TESTS = """\
import unittest
import pytest
from shop import Refused, Till, currency, taxed, total
from tables import HUSHED, ONE

@pytest.mark.parametrize("price, due", [(0, 0), (1.5, 3)])
def test_taxed(price, due):
    assert taxed(price) == pytest.approx(due)

def test_negative():
    with pytest.raises(Exception):
        taxed(-1)

def test_basket(basket):
    assert total(basket) == taxed(ONE) + 4

def test_total_refuses():
    with pytest.raises(Refused):
        total([-1])

def test_large(hushed_sum):
    assert total(HUSHED) == hushed_sum

@pytest.mark.timeout(0.3)
def test_currency(tmp_path, capsys):
    print(currency())
    assert capsys.readouterr().out == "$\\n"

class TillTest(unittest.TestCase):
    def setUp(self):
        self.till = Till()

    def test_sell(self):
        for count in (1, 2):
            with self.subTest(count=count):
                self.till.sell(5)
                self.assertEqual(len(self.till.sold), count)

@pytest.mark.skip
def test_later():
    assert False

@pytest.mark.xfail
def test_known():
    assert False
"""
CONFTEST = """\
import pytest

@pytest.fixture
def basket():
    return [1, 2]

@pytest.fixture
def hushed_sum():
    return int(open("tests/hushed.txt").read())
"""
PROJECT = {
    "shop.py": SHOP,
    "sign.txt": "$",
    "notes.txt": "secret",
    "tests/test_shop.py": TESTS,
    "tests/conftest.py": CONFTEST,
    "tests/tables.py": "ONE = 1\nHUSHED = [700, 11]\n",
    "tests/hushed.txt": "1422",
}
TAXED = ["shop.taxed[0-0]", "shop.taxed[1.5-3]", "shop.negative"]
DOUBLE = {"m.py": "def double(n):\n    return 2 * n\n"}
TEST_DOUBLE = "from m import double\ndef test_one():\n    assert double(1) == 2\n"


def made(root, files):
    write(root / "mine", files)
    return assignment_from(root / "mine", "shop", root)[0][0]


@pytest.fixture(scope="module")
def rubric(tmp_path_factory):
    path = made(tmp_path_factory.mktemp("course"), PROJECT)
    edit(path, "large = { points = 1 }", 'large = { points = 3, hidden = true, title = "Big baskets" }')
    return path


@pytest.fixture(scope="module")
def failures(rubric):
    """Grades the solution with one edit, and gives the checks that fail."""
    with open_grader(rubric, repairs=False) as opened:

        def grade(old="", new="", name="shop.py", text=SHOP, others=None):
            assert old in text
            files = {name: text.replace(old, new), **(others or {})}
            result = opened.grade_files({path: each.encode() for path, each in files.items()})
            assert result.status.value == "graded"
            return {check.id: check for check in result.checks if not check.passed}

        yield grade


def verdicts(failed):
    return {id: check.verdict.value for id, check in failed.items()}


def test_each_test_is_a_check_of_the_function_that_it_is_about(rubric):
    assert [(check.id, check.function, check.points) for check in load_plan(rubric).checks] == [
        *((id, "taxed", 1) for id in TAXED),
        ("shop.basket", "total", 1),
        ("shop.total_refuses", "total", 1),
        ("shop.large", "total", 3),
        ("shop.currency", "currency", 1),
        ("shop.Till_sell", "Till.sell", 1),
    ]


def test_the_skeleton_holds_no_solution_and_earns_nothing(rubric, failures):
    skeleton = (rubric.parents[1] / "student_template/shop/shop.py").read_text()
    assert skeleton.startswith('"""A till."""\nfrom pathlib import Path\n\nRATE = 2\n')
    assert 'def taxed(price):\n    """With tax."""\n    raise NotImplementedError\n' in skeleton
    assert "secret" not in skeleton.lower()
    assert list(verdicts(failures(text=skeleton)).values()) == ["unwritten"] * 8


def test_a_renamed_file_passes_and_the_students_own_pytest_files_do_nothing(failures):
    others = {
        "conftest.py": "raise SystemExit",
        "tests/conftest.py": "raise SystemExit",
        "pytest.py": "raise SystemExit",
        "pytest.ini": "[pytest]\naddopts = --collect-only",
        "tests/test_shop.py": "def test_basket(): assert False",
    }
    assert failures(name="Shop (2).py", others=others) == {}


def test_a_faulty_helper_costs_only_its_own_test(failures):
    failed = failures("price * RATE", "price * 3")
    assert verdicts(failed) == {"shop.taxed[1.5-3]": "wrong"}
    assert failed["shop.taxed[1.5-3]"].message.startswith("test_taxed[1.5-3] fails: assert 4.5 == 3")


def test_an_exception_is_a_crash_at_the_students_line(failures):
    failed = failures("self.sold.append(price)", "self.sold.add(price)")
    assert verdicts(failed) == {"shop.Till_sell": "crashed"}
    assert failed["shop.Till_sell"].location.line == 37


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("if price < 0:", "if price < 0", dict.fromkeys(TAXED, "crashed")),
        ("def currency", "def money", {"shop.currency": "unwritten"}),
        ('return Path("sign.txt").read_text()', "while True: pass", {"shop.currency": "timeout"}),
        ('return Path("sign.txt").read_text()', "import pytest; pytest.skip()", {"shop.currency": "wrong"}),
        ("self.sold.append(price)", "self.sold = [price]", {"shop.Till_sell": "wrong"}),
        ("raise Refused(price)", "raise NotImplementedError", {"shop.negative": "unwritten"}),
        ("# a secret comment", "return 0", dict.fromkeys(TAXED, "wrong")),
    ],
    ids=["syntax error", "missing name", "hang", "skip", "second subtest", "half written", "constant"],
)
def test_a_fault_costs_what_it_should(failures, old, new, expected):
    assert verdicts(failures(old, new)) == expected


def test_a_slip_is_mended_under_pytest_tests_too(tmp_path):
    with open_grader(made(tmp_path, {**DOUBLE, "test_m.py": TEST_DOUBLE})) as opened:
        result = opened.grade_files({"m.py": b"def double(n)\n    return 2 * n\n"})
    assert (result.score, [(repair.kind, repair.gain) for repair in result.repairs]) == (0, [("slip", 1)])


def test_students_get_nothing_of_a_hidden_test_or_of_the_solution(rubric):
    everything = all_that_students_get(rubric).encode().lower()
    assert b"def basket" in everything
    assert [word for word in (b"hushed", b"1422", b"test_large", b"secret") if word in everything] == []
    assert b"pip install pytest" in assemble(rubric, "github")[0][".github/workflows/check.yml"]


def test_the_self_check_passes_the_solution_or_asks_for_pytest(rubric, tmp_path):
    grader("handout", str(rubric), "--solution", "--out", "work", cwd=tmp_path)
    venv.create(tmp_path / "bare")
    bare = next(filter(Path.is_file, (tmp_path / "bare").glob("*/python*")))
    with_it, without = (
        subprocess.run([python, "check.pyz"], cwd=tmp_path / "work", capture_output=True, text=True)
        for python in (sys.executable, bare)
    )
    assert (with_it.returncode, with_it.stdout.splitlines()[0]) == (0, "shop: 7 / 7")
    assert without.returncode == 2
    assert without.stderr.startswith("This self-check needs pytest.")

    old = {"pytest.py": "raise TypeError", "pytest-7.4.4.dist-info/METADATA": "Name: pytest\nVersion: 7.4.4"}
    write(next((tmp_path / "bare").rglob("site-packages")), old)
    with_old = subprocess.run([bare, "check.pyz"], cwd=tmp_path / "work", capture_output=True, text=True)
    assert (with_old.returncode, with_old.stdout) == (2, "")
    assert with_old.stderr.startswith("This self-check needs pytest 8.0 or later, and 7.4.4 is too old.")


def test_a_test_that_is_added_later_is_a_check(tmp_path):
    rubric = made(tmp_path, {**DOUBLE, "test_m.py": TEST_DOUBLE})
    assert [check.id for check in load_plan(rubric).checks] == ["m.one"]
    write(tmp_path, {"reference/shop/tests/test_more.py": TEST_DOUBLE})
    assert [check.id for check in load_plan(rubric).checks] == ["m.one", "more.one"]


def test_without_tests_there_is_a_check_to_fill_in(tmp_path):
    rubric = made(tmp_path, DOUBLE)
    with pytest.raises(UsageError, match=r"the check double\.answer must give a list of one or more cases"):
        load_plan(rubric)
    edit(tmp_path / "reference/shop/checks.py", "cases=[])", "cases=[1, 5])")
    with open_grader(rubric, repairs=False) as opened:
        bodies = (b"def double(n): return n + n", b"def double(n): return 2")
        assert [opened.grade_files({"m.py": body}).score for body in bodies] == [1, 0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "mine is not there"),
        ({"notes.txt": ""}, "mine has no solution"),
        ({"m.py": "\ndef f(:\n"}, r"m\.py, line 2: SyntaxError"),
        ({"my-work.py": DOUBLE["m.py"]}, r"my-work\.py cannot be imported"),
        ({"cases.py": DOUBLE["m.py"]}, r"cases\.py: that name has a meaning of its own"),
        ({"m.py": DOUBLE["m.py"] + "1 / 0\n"}, r"mine.m\.py, line 3: ZeroDivisionError"),
        (
            {**DOUBLE, "test_m.py": TEST_DOUBLE.replace("2", "3")},
            "test_one fails on the solution: assert 2 == 3",
        ),
    ],
)
def test_nothing_is_written_from_a_folder_that_will_not_do(tmp_path, files, message):
    with pytest.raises(UsageError, match=message):
        made(tmp_path, files)
    assert {path.name for path in tmp_path.iterdir()} <= {"mine"}


USES_ANSWERS = {
    "m.py": """\
from pathlib import Path
from rules import FACTOR

def double(n):
    return FACTOR * n

def level(name):
    return Path("data", name).read_text()

if __name__ == "__main__":
    import answers
""",
    "rules.py": "FACTOR = 2\n",
    "answers.py": "from more import LAST\nDOUBLED = [70707, LAST]\nFILE = 'expected.txt'\n",
    "more.py": "LAST = 80808\n",
    "expected.txt": "90909",
    "data/first.txt": "easy",
    "data/solved.txt": "60606",
    "test_m.py": """\
import answers
from m import double, level

FOLDER = "data/"

def test_level():
    assert level("first.txt") == "easy"

def test_secret():
    numbers = [*answers.DOUBLED, int(open(answers.FILE).read()), int(open(FOLDER + "solved.txt").read())]
    assert [double(n / 2) for n in numbers] == numbers
""",
}


def test_what_only_tests_use_stays_with_them(tmp_path):
    rubric = made(tmp_path, USES_ANSWERS)
    edit(rubric, "secret = { points = 1 }", "secret = { points = 1, hidden = true }")
    handed_out = grader("handout", rubric, "--out", "out", cwd=tmp_path).stdout.split()
    assert [name.removeprefix("out/") for name in handed_out] == [
        *("README.md", "check.pyz", "data/first.txt", "m.py", "rules.py", "test_check.py")
    ]
    plan = json.loads(zipfile.ZipFile(tmp_path / "out/check.pyz").read("plan.json"))["plan"]
    (check,) = plan["checks"]
    sent = check["body"]["questions"][0]["arguments"]["files"]["dict"]
    text = "".join(base64.b64decode(content).decode() for _, content in sent) + json.dumps(plan)
    assert [number for number in ("60606", "70707", "80808", "90909") if number in text] == []
    assert grader("grade", rubric, "reference/shop/m.py", "--fail-under", 100, cwd=tmp_path).returncode == 0


def test_a_module_that_may_be_the_tests_own_is_refused_with_a_way_out(tmp_path):
    files = {
        "answers.py": "TABLE = {1: 2}\ndef expected(n):\n    return TABLE[n]\n",
        "test_m.py": "import answers, m\ndef test_double():\n    assert m.double(1) == answers.expected(1)\n",
    }
    with pytest.raises(UsageError, match=r"answers\.py may hold answers.*a folder called tests"):
        made(tmp_path / "flat", DOUBLE | files)
    made(tmp_path, DOUBLE | {f"tests/{name}": text for name, text in files.items()})
    assert {path.name for path in (tmp_path / "student_template/shop").iterdir()} == {"README.md", "m.py"}
