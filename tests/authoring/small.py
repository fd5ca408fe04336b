"""A tiny assignment with no game in it, for tests of what verify reports."""

FILES = {
    "rubrics/small.toml": """
[files]
"sums.py" = ["sign", "double"]

[checks]
sign.value.points = 3
double.value.points = 2
""",
    "reference/small/checks.py": """
from cases import numbers

from grader.checks import check


@check("sign() is 1 or -1", id="sign.value", cases=numbers)
def sign(student, n):
    return student.sign(n)


@check("double() doubles", id="double.value", cases=numbers)
def double(student, n):
    return student.double(n)
""",
    "reference/small/sums.py": "def sign(n):\n    return -1 if n < 0 else 1\n\n\n"
    "def double(n):\n    return n + n\n",
    "reference/small/cases.py": "def numbers(random):\n    return [{'n': n} for n in (0, 1, -1, 7)]\n",
    "student_template/small/sums.py": "def sign(n):\n    pass\n\n\ndef double(n):\n    pass\n",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def small(root, **more):
    """Keywords are further files of the reference folder: ``mistakes`` is mistakes.toml."""
    write(root, FILES | {f"reference/small/{name}.toml": text for name, text in more.items()})
    return root / "rubrics" / "small.toml"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def mistake(name, check, old, new):
    return (
        f"[{name}]\ncheck = {check!r}\nsummary = 'err'\nhint = 'Look again.'\nold = {old!r}\nnew = {new!r}\n"
    )
