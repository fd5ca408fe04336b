"""What is inside check.pyz, and what is not."""

import json

import pytest

from grader.assignment.rubric import HANDOUT_SEED, load_rubric
from grader.assignment.shipped import shipped_names
from grader.grading.planning import load_plan
from grader.selfcheck.build import handout as build
from grader.selfcheck.frozen import for_students, thaw
from grader.selfcheck.selection import select
from tests.command import GRADER
from tests.selfcheck.course import HIDDEN_CASE, RUBRIC, run, write_course
from tests.selfcheck.looking import all_text, drawn_with, handout_of, unmet_imports, unzipped


def test_no_secret_is_in_the_handout(rubric):
    text = all_text(build(load_rubric(rubric)))
    whole = repr(load_plan(rubric))
    for secret in (
        "solution-secret",
        "n * n",
        HIDDEN_CASE,
        drawn_with("seed-secret"),
        "negate(negate(",
    ):
        assert secret in whole
        assert secret not in text
    assert "cases-secret" not in text
    assert "seed-secret" not in text


def test_a_rubric_can_keep_its_hints_out(rubric, tmp_path):
    assert "hint-secret" in all_text(build(load_rubric(rubric)))
    without = write_course(tmp_path, RUBRIC + "[selfcheck]\nhints = false\n")
    assert "hint-secret" not in all_text(build(load_rubric(without)))


def test_probes_and_cases_that_a_visible_check_shares_are_inside(rubric):
    plan = thaw(unzipped(build(load_rubric(rubric))["check.pyz"])["plan.json"]).plan
    assert [check.id for check in plan.checks] == ["double.small", "negate.small"]
    assert "through_probe" in plan.probes["probes.py"]
    assert plan.checks[1].body.questions[1].call == f"negate({drawn_with(HANDOUT_SEED)})"


def test_the_bytes_depend_on_no_seed_folder_or_solution(handout, tmp_path):
    other = write_course(tmp_path / "course", RUBRIC.replace("seed-secret", "another"))
    out = tmp_path / "out"
    run(*GRADER, "handout", other, "--solution", "--out", out, GRADER_SEED="third")
    for name in ("check.pyz", "test_check.py"):
        assert (out / name).read_bytes() == (handout / name).read_bytes()


@pytest.mark.parametrize("name", shipped_names())
def test_nothing_of_a_shipped_reference_is_inside(name):
    plan, files = load_plan(name), handout_of(name)
    inside = unzipped(files["check.pyz"])
    frozen = json.loads(inside["plan.json"])["plan"]
    assert frozen["reference"] == {}
    assert {str(mistake["files"]) for mistake in frozen["mistakes"]} == {"{}"}
    folders = {path.split("/")[1] for path in inside if path.startswith("grader/") and path.count("/") > 1}
    assert folders - {"matches"} == {
        "model",
        "source",
        "games",
        "suites",
        "repair",
        "grading",
        "intake",
        "runner",
        "sandbox",
        "compare",
        "judge",
        "reports",
        "selfcheck",
    }
    assert {path for path in inside if not path.endswith(".py")} == {
        "plan.json",
        "licences/charset_normalizer/LICENSE",
    }

    given = all_text({file: data for file, data in files.items() if file != "check.pyz"})
    lines = {line.strip() for text in plan.reference.values() for line in text.splitlines()}
    secrets = [line for line in lines if len(line) > 40 and line not in given and "import" not in line]
    assert secrets
    text = all_text(inside)
    assert [secret for secret in secrets if secret in text or json.dumps(secret)[1:-1] in text] == []


def test_every_import_is_met_inside_or_by_python(handout):
    inside = unzipped((handout / "check.pyz").read_bytes())
    assert unmet_imports(inside) == set()
    del inside["grader/errors.py"]
    assert unmet_imports(inside) == {"grader.errors"}


def test_a_dropped_check_that_others_need_still_runs(tmp_path):
    (tmp_path / "less.toml").write_text('extends = "nim-lab"\ndrop = ["nim.moves"]\n')
    checks = for_students(load_plan(tmp_path / "less.toml")).plan.checks
    assert [check.id for check in checks if not check.counted] == ["nim.moves"]


def test_a_part_is_chosen_by_name_file_or_check_and_keeps_the_others_for_no_points():
    plan = load_plan("nim-lab")
    assert select(plan, ".\\GameTree.py") == select(plan, "gametree") == select(plan, "tree")
    assert select(plan, "tree").max_score == 30
    running = {check.id: check.counted for check in select(plan, "nim.moves").checks}
    assert running["nim.moves"] and running["nim.isover"] is False
