"""A rubric sets policy, and never what a check asks. One with checks in TOML is refused."""

import shutil
from pathlib import Path

import pytest

import grader as api
from tests.authoring.small import edit, small, write
from tests.batch.classes import ROOT, scores, table
from tests.command import grader
from tests.review.markers import Marker

XO = ROOT / "examples/course/rubrics/nim-xo.toml"
RELEASED = ROOT / "tests/released"

any_format = pytest.mark.parametrize("format", ["", "format = 1", "format = 2"], ids=["none", "1", "2"])
# Each rubric here is compiled, so these take every format and both parents, but not every pair.
any_format_and_parent = pytest.mark.parametrize(
    ("format", "parent"), [("", "nim"), ("format = 1", XO), ("format = 2", "nim")], ids=["none", "1", "2"]
)
either_parent = pytest.mark.parametrize("parent", ["nim", XO], ids=["nim", "nim-xo"])

POLICY = """
drop = ["nim.turns"]

[checks]
nim.rows.title = "The rows are kept"
nim.moves.points = 20
tree.nodes.hidden = true
minimax.best_move.function = "best_move"
minimax.value.advice = "Whose turn is it?"
"""
ADVICE = """
[checks.minimax]
value.advice = "Search to the end."
best_move.advice = "Compare all the moves."
"""


def extension(root, parent, text):
    write(root, {"own.toml": f"extends = '{parent}'\n{text}"})
    return root / "own.toml"


def solution(root, parent):
    api.write_handout(parent, root / "work", solution=True)
    return root / "work"


def search_of(parent):
    return "solve" if parent == XO else "minimax"


def depth_limited(root, parent):
    """The solution, but it calls a draw after 13 moves, which only nim's longest game shows."""
    work, name = solution(root, parent), search_of(parent)
    edit(work / "minimax.py", ") -> int:\n", ", depth=13) -> int:\n    if depth == 0:\n        return 0\n")
    edit(work / "minimax.py", f"-{name}(child)", f"-{name}(child, depth - 1)")
    return work


def failures(rubric, work):
    result = api.grade(rubric, work, repairs=False)
    return {check.id: check for check in result.checks if check.score < check.max_score}


@any_format_and_parent
def test_policy_takes_effect_whatever_the_format(tmp_path, parent, format):
    rubric, work = extension(tmp_path, parent, format + POLICY), solution(tmp_path, parent)
    result = api.grade(rubric, work, repairs=False)
    checks = {check.id: check for check in result.checks}
    assert (result.score, result.max_score) == (96, 96)
    assert (checks["nim.rows"].title, checks["nim.moves"].max_score) == ("The rows are kept", 20)
    assert [id for id, check in checks.items() if check.hidden] == ["tree.nodes"]
    assert "nim.turns" not in checks

    edit(work / "minimax.py", f"-{search_of(parent)}(child)", f"{search_of(parent)}(child)")
    failed = failures(rubric, work)
    assert list(failed) == ["minimax.value"]
    assert "Whose turn is it?" in failed["minimax.value"].message


@any_format
def test_policy_takes_effect_in_a_rubric_that_extends_nothing(tmp_path, format):
    rubric = small(tmp_path)
    policy = 'double.value.advice = "Add it to itself."\n'
    rubric.write_text(f'{format}\ntitle = "Lab 4"\ndrop = ["sign"]\n{rubric.read_text()}{policy}')
    work = solution(tmp_path, rubric)
    assert (work / "README.md").read_text().startswith("# Lab 4\n")
    edit(work / "sums.py", "n + n", "n")
    (check,) = api.grade(rubric, work, repairs=False).checks
    assert (check.id, check.max_score, check.passed) == ("double.value", 2, False)
    assert "Add it to itself." in check.message


@either_parent
def test_advice_changes_no_score(tmp_path, parent):
    work = depth_limited(tmp_path, parent)
    plain, advised = failures(parent, work), failures(extension(tmp_path, parent, ADVICE), work)
    assert "minimax.value" in advised
    assert {id: c.score for id, c in advised.items()} == {id: c.score for id, c in plain.items()}
    assert "Search to the end." in advised["minimax.value"].message


@either_parent
def test_advice_goes_to_its_own_check(tmp_path, parent):
    work = solution(tmp_path, parent)
    edit(work / "minimax.py", "return min(", "return max(")
    (check,) = failures(extension(tmp_path, parent, ADVICE), work).values()
    assert "Compare all the moves." in check.message
    assert "Search to the end." not in check.message


@either_parent
def test_a_depth_limit_costs_points_when_the_game_is_dropped(tmp_path, parent):
    rubric = extension(tmp_path, parent, 'drop = ["nim"]')
    result = api.grade(rubric, solution(tmp_path / "right", parent), repairs=False)
    assert (result.score, result.max_score) == (60, 60)
    assert "minimax.value" in failures(rubric, depth_limited(tmp_path, parent))


def assert_refused(done, rubric, line):
    assert (done.returncode, done.stdout) == (2, "")
    for words in (f"{rubric}, line {line}:", "checks.py", "CHANGELOG.md"):
        assert words in done.stderr


@any_format
@pytest.mark.parametrize(
    "key",
    [
        'kind = "value"',
        'call = "minimax(toy_tree({table}))"',
        'cases = "toy_values"',
        'routes = [{ call = "minimax(toy_tree({table}))" }]',
        'also = { cases = "toy_values" }',
        'needs = ["nim.moves"]',
        'if_failed = ["nim.moves"]',
        'shown = "minimax({table})"',
        'stand_ins = { GameTree = "work.Node" }',
        'leans_on = ["nim.moves"]',
        'uses = ["GameTree"]',
        'aspect = "shape"',
        'state = "optional"',
        "height = 2",
        'moves_from = "nim.moves"',
        'ended_from = ["nim.isover"]',
    ],
    ids=lambda key: key.split()[0],
)
def test_a_key_of_a_toml_check_is_refused(tmp_path, format, key):
    rubric = extension(tmp_path, "nim", f"{format}\n[checks.minimax.value]\npoints = 5\n{key}\n")
    assert_refused(grader("grade", rubric, ROOT / "examples/midnight"), rubric, 5)


@any_format
@pytest.mark.parametrize(
    "text",
    [
        '[game]\nboard = "rows"',
        '[checks.minimax.value.also]\ncases = "toy_values"',
        '[[checks.minimax.value.routes]]\ncall = "minimax(toy_tree({table}))"',
    ],
    ids=["game", "also", "routes"],
)
def test_a_table_of_toml_checks_is_refused(tmp_path, format, text):
    rubric = extension(tmp_path, "nim", f"{format}\n{text}\n")
    assert_refused(grader("grade", rubric, ROOT / "examples/midnight"), rubric, 3)


def test_the_refusal_names_the_inherited_rubric_that_has_the_key(tmp_path):
    write(tmp_path, {"base.toml": 'extends = "nim"\n[checks.nim.isover]\ncases = "few_boards"\n'})
    rubric = extension(tmp_path, "base.toml", "checks.nim.isover.points = 1")
    assert_refused(grader("grade", rubric, ROOT / "examples/midnight"), tmp_path / "base.toml", 3)


@pytest.mark.parametrize("rubric", ["starter/rubrics/noughts.toml", "course/rubrics/nim-wins.toml"])
@pytest.mark.parametrize("command", ["verify", "handout", "batch"])
def test_an_assignment_that_a_release_wrote_in_toml_is_refused(tmp_path, command, rubric):
    rubric, out = RELEASED / "25ef442" / rubric, tmp_path / "out"
    more = {"verify": [], "handout": ["--out", out], "batch": [ROOT / "examples/class", "--out", out]}
    done = grader(command, rubric, *more[command])
    assert (done.returncode, done.stdout) == (2, "")
    for words in (f"{rubric}, line ", "checks.py", "CHANGELOG.md"):
        assert words in done.stderr
    assert not out.exists()


THEN = RELEASED / "7fa3c3b/toml-checks"
SCORES = {"4021": "100", "4023": "91.7", "4024": "85.2", "4026": "69.6", "4033": "85.2"}


@pytest.fixture
def graded(tmp_path, no_worker_processes):
    """A results folder whose rubric, lab.toml beside it, has checks in TOML."""
    return Path(shutil.copytree(THEN, tmp_path / "course")) / "graded"


def scores_in(out):
    return {id: row["score"] for id, row in scores(out).items()}


def exported(out):
    upload = out.with_name("upload.csv")
    api.export_grades(out, "canvas", upload)
    return {row["ID"]: [*row.values()][-1] for row in table(upload) if row["ID"]}


def test_results_of_toml_checks_are_exported(graded):
    assert exported(graded) == scores_in(graded) == scores_in(THEN / "graded") == SCORES


def test_results_of_toml_checks_open_at_the_desk(graded):
    marker = Marker(graded)
    for id, score in SCORES.items():
        assert score in marker.get(marker.student(id))
    assert "minimax of {" in marker.get(marker.student("4026"))
    marker.act("4023", "score", points="+2")
    assert exported(graded) == scores_in(graded) == SCORES | {"4023": "93.7"}


def test_results_of_toml_checks_are_compared(graded):
    (graded / "similar.csv").unlink()
    assert grader("similar", graded).returncode == 0
    assert [(row["id_a"], row["id_b"]) for row in table(graded / "similar.csv")] == [("4024", "4033")]
    assert exported(graded) == SCORES


def test_a_refused_rerun_leaves_the_results_of_toml_checks(graded):
    rubric = graded.with_name("lab.toml")
    assert_refused(grader("batch", rubric, graded.with_name("class"), "--out", graded), rubric, 5)
    assert exported(graded) == SCORES


@either_parent
@pytest.mark.parametrize(("drop", "total"), [(["nim"], 60), (["tree"], 70), (["nim", "tree"], 30)])
def test_work_needs_no_file_that_is_dropped(tmp_path, parent, drop, total):
    rubric = extension(tmp_path, parent, f"drop = {drop}")
    work = solution(tmp_path, rubric)
    gone = [{"nim": "nim.py", "tree": "gametree.py"}[part] for part in drop]
    assert [name for name in gone if (work / name).exists()] == []
    result = api.grade(rubric, work, repairs=False)
    assert (result.score, result.max_score, result.status.value) == (total, total, "graded")

    edit(work / "minimax.py", f"-{search_of(parent)}(child)", f"{search_of(parent)}(child)")
    result = api.grade(rubric, work, repairs=False)
    assert [check.id for check in result.checks if not check.passed] == ["minimax.value"]
    assert result.status.value == "graded"


def test_a_rubric_that_drops_the_game_is_sound_and_its_handout_says_so(tmp_path):
    rubric = extension(tmp_path, "nim", 'drop = ["nim"]')
    assert "leaves out nim.py" in (solution(tmp_path, rubric) / "README.md").read_text()
    done = grader("verify", rubric, "--no-mutants")
    assert done.returncode == 0
    assert "Other correct solutions: 1" in done.stdout


def test_a_check_that_cannot_do_without_a_dropped_file_is_refused(tmp_path):
    rubric = ROOT / "examples/course/rubrics/nim-wins.toml"
    write(tmp_path, {"rubrics/own.toml": f"extends = '{rubric}'\ndrop = ['nim']"})
    checks = (
        "from grader.checks import check\n\n"
        '@check("Trees of Nim", points=1, id="tree.own", function="GameTree")\n'
        "def own(student):\n    return len(student.GameTree(student.Nim([2])).moves)\n"
    )
    write(tmp_path, {"reference/own/checks.py": checks})
    with pytest.raises(api.RubricError, match=r"tree\.own uses Nim, but every check of its file is dropped"):
        api.grade(tmp_path / "rubrics/own.toml", ROOT / "examples/midnight")


def test_a_probe_that_would_have_replaced_an_inherited_one_is_refused(tmp_path):
    probes = "def is_lazy(work, state):\n    return True\n"
    write(tmp_path, {"rubrics/own.toml": 'extends = "kalah"', "reference/own/probes.py": probes})
    assert_refused(
        grader("list", tmp_path / "rubrics/own.toml"), (tmp_path / "reference/own/probes.py").resolve(), 1
    )


def test_an_extensions_checks_count_however_they_import_the_grader(tmp_path):
    checks = (
        "from grader import checks\n\n"
        '@checks.check("Two moves", points=7, id="nim.two")\n'
        "def two(student):\n    return student.Nim([2]).isover()\n"
    )
    write(tmp_path, {"rubrics/own.toml": 'extends = "nim"', "reference/own/checks.py": checks})
    assert (
        api.grade(tmp_path / "rubrics/own.toml", ROOT / "examples/midnight", repairs=False).max_score == 107
    )
