import re
from dataclasses import replace

import pytest

from grader.assignment.rubric import load_rubric
from grader.authoring.mutants import mutants_of
from grader.authoring.mutation import prove_mutants
from grader.authoring.sandbox_pool import open_pool
from grader.authoring.verify import verify
from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.authoring.small import edit, small, write
from tests.command import grader

ENTRY = '[[mutant]]\nfile = "sums.py"\nfunction = "sign"\nold = "return -1 if n < 0 else 1"\n'
AT_ZERO = ENTRY + 'new = "return -1 if n <= 0 else 1"\nreason = "Zero is never asked."\n'


def never_asks_zero(root, **more):
    rubric = small(root, **more)
    edit(root / "reference/small/cases.py", "(0, 1, -1, 7)", "(1, -1, 7)")
    return rubric


def test_survivors_come_with_a_diff_and_entries_that_can_be_pasted(tmp_path):
    rubric = never_asks_zero(tmp_path)
    done = grader("verify", "small", cwd=tmp_path)
    assert done.returncode == 1
    assert "-    return -1 if n < 0 else 1\n+    return -1 if n <= 0 else 1\n" in done.stdout
    entries = re.findall(r'\[\[mutant]]\n.*?reason = ""\n', done.stdout, re.DOTALL)
    assert len(entries) == 2

    listed = tmp_path / "reference/small/equivalent.toml"
    assert str(listed) in done.stdout
    listed.write_text("".join(entries))
    with pytest.raises(RubricError, match=r"equivalent.toml, line 6: mutant.reason: say why"):
        verify(rubric)
    listed.write_text("".join(entries).replace('""', '"Zero is never asked."'))
    assert verify(rubric).claims[-1].summary == "Mutants: 10 of 12 are caught, 2 listed as equivalent."

    edit(tmp_path / "reference/small/sums.py", "def sign", "# Moved down.\n\n\ndef sign")
    edit(tmp_path / "reference/small/sums.py", "-1 if n < 0 else 1", "(\n  -1  # below\n  if n<0 else 1\n)")
    edit(listed, "n <= 0", "(n<=0)")
    assert verify(rubric).ok


def test_a_stale_entry_is_a_fault_of_its_own_rubric_only(tmp_path):
    gone = ENTRY + 'new = "return 5"\nreason = "Once."\n'
    caught, missing = verify(small(tmp_path, equivalent=AT_ZERO + gone)).faults
    assert caught.endswith("equivalent.toml, line 1: sign.value catches this mutant. Remove its entry.")
    assert "equivalent.toml, line 7: there is no mutant" in missing
    write(tmp_path, {"rubrics/more.toml": 'extends = "small"'})
    assert verify(tmp_path / "rubrics/more.toml").ok


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reason", "reasn", "line 6: mutant.reasn: unknown key. Did you mean 'reason'?"),
        ('reason = "Zero is never asked."', "", "line 1: mutant: needs reason."),
        ("sums.py", "sum.py", "line 2: mutant.file: there is no file 'sum.py'. Did you mean 'sums.py'?"),
        ("n <= 0", "n <=", "line 5: mutant.new: 'return -1 if n <= else 1' is not Python."),
        ("[[mutant]]", "[[mutants]]", "line 1: mutants: unknown key. Did you mean 'mutant'?"),
    ],
)
def test_a_bad_list_is_a_bad_rubric(tmp_path, old, new, message):
    with pytest.raises(RubricError, match=re.escape(message)):
        verify(small(tmp_path, equivalent=AT_ZERO.replace(old, new)))


def test_what_only_a_dropped_check_catches_is_let_through_and_nothing_else(tmp_path):
    never_asks_zero(tmp_path)
    write(tmp_path, {"rubrics/less.toml": 'extends = "small"\ndrop = ["double"]'})
    report = verify(tmp_path / "rubrics/less.toml")
    assert report.claims[-1].summary == "Mutants: 8 of 12 are caught, 2 left to dropped checks."
    assert len(report.survivors) == 2
    assert report.equivalent_file == str(tmp_path / "reference/less/equivalent.toml")


def test_the_clock_catches_no_mutant_but_a_loop_that_never_ends_is_caught(tmp_path):
    rubric = small(tmp_path)
    # A total this short stands for a machine so busy that it runs out.
    edit(rubric, "[files]", "[limits]\ntotal_seconds = 0.000001\ncpu_seconds = 0.1\n[files]")
    plan = load_plan(rubric)
    source = plan.reference["sums.py"].replace("def double(n):", "def double(n):\n    while n > 100: pass")
    plan = replace(plan, reference={"sums.py": source})
    with open_pool([], None) as pool:
        claim, _ = prove_mutants(load_rubric(rubric), plan, None, {}, pool)
    survivors = "\n".join(claim.faults)
    assert {"n > 101", "n <= 100"} <= {mutant.change.new for mutant in mutants_of("sums.py", source)}
    assert "`n > 101`" in survivors
    assert "`n <= 100`" not in survivors
