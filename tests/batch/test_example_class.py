import json
import subprocess

import jsonschema
import pytest

from tests.batch.classes import ROOT, results, scores
from tests.command import GRADER, grader_process

OUTCOMES = {
    "Ada Quill": ("graded", []),
    "Basil Fernwhistle": ("graded", []),
    "Cleo Marzipan": ("graded", ["cannot-empty-a-row"]),
    "Dario Thimble": ("graded", ["cannot-empty-a-row", "returns-the-tree"]),
    "Edie Nightjar": ("graded", ["cannot-empty-a-row"]),
    "Fenwick Oddsock": ("graded", ["one-row-left", "no-change-of-side", "unwritten"]),
    "Greta Puddlejump": ("graded", []),
    "Hugo Larkspur": ("graded", ["crashed"]),
    "Imani Teacup": ("graded", ["timeout"]),
    "Jun Wobblesworth": ("graded", ["unwritten"]),
    "Kip Snickerdoodle": ("not_gradable", ["skipped"]),
    "Luz Featherby": ("needs_review", ["one-row-left"]),
}
PARTS = {"nim": "40", "tree": "30", "minimax": "30"}
FAULTY_PARTS = {
    **dict.fromkeys(("4021", "4022", "4027"), ""),
    **dict.fromkeys(("4023", "4025", "4028", "4032"), "nim"),
    **dict.fromkeys(("4024", "4026"), "nim minimax"),
    **dict.fromkeys(("4030", "4031"), "nim tree minimax"),
    "4029": "minimax",
}


def faults(result):
    failed = (check for check in result["checks"] if check["verdict"] != "passed" and not check["follows"])
    return list(dict.fromkeys((check["misconception"] or {"id": check["verdict"]})["id"] for check in failed))


@pytest.mark.timeout(300)
def test_the_whole_job_on_the_example_class(tmp_path):
    out = tmp_path / "out"
    # One student's code never ends, and every edit that is tried on it waits for the limit.
    rubric = tmp_path / "lab.toml"
    rubric.write_text('extends = "nim"\n[limits]\ncpu_seconds = 0.6\n')
    batch = ("batch", rubric, ROOT / "examples/class", "--out", out, "--slip-cost", "3")
    run = grader_process(*batch, "--roster", ROOT / "examples/roster.csv")
    assert run.returncode == 0, run.stderr
    found = results(out)
    assert {r["student"]["name"]: (r["status"], faults(r)) for r in found.values()} == OUTCOMES
    rows = scores(out)
    lost = {i: " ".join(p for p, full in PARTS.items() if rows[i][f"part:{p}"] != full) for i in found}
    assert lost == FAULTY_PARTS
    assert [identity for identity, row in rows.items() if row["late"]] == ["4026"]
    assert (rows["4033"]["status"], rows["4033"]["score"]) == ("missing", "")
    assert "3 students cannot empty a row" in run.stdout
    queue = run.stdout.partition("Needs a person (3)")[2]
    assert all(name in queue for name in ("Kip Snickerdoodle", "Luz Featherby", "Milo Gingersnap"))
    assert "\x1b" not in run.stdout + run.stderr

    run = grader_process(*batch, "--overrides", ROOT / "examples/overrides.csv")
    assert "Used the roster kept from an earlier run" in run.stdout
    imani, kip = scores(out)["4029"], scores(out)["4031"]
    assert (imani["automatic_score"], imani["score"]) == ("88", "93")
    assert (kip["status"], kip["score"]) == ("graded", "80")
    assert "in the lab" in (out / imani["feedback"]).read_text()
    schema = jsonschema.Draft202012Validator(
        json.loads((ROOT / "grader/model/result.schema.json").read_text())
    )
    for result in results(out).values():
        schema.validate(result)

    with (tmp_path / "log").open("w") as log:
        print("before", file=log, flush=True)
        subprocess.run(
            [*GRADER, "export", out, "--to", "canvas", "--out", "/dev/stdout"], stdout=log, check=True
        )
    assert (tmp_path / "log").read_text().startswith("before\n")

    upload = tmp_path / "upload.csv"
    run = grader_process(
        "export", out, "--to", "canvas", "--template", ROOT / "examples/gradebook.csv", "--out", upload
    )
    assert run.stdout.startswith("Wrote 11 scores out of 20 to 'Nim Lab (9042)'"), run.stderr
    assert "Featherby, Luz (4032): needs review" in run.stdout
    assert '"Larkspur, Hugo",4028,S04028,hlarkspur,Lab A,9,19.4' in upload.read_text().splitlines()
