"""Slips in a class: listed by default, and forgiven on request."""

from tests.batch.classes import RIGHT, results, scores, write_class
from tests.command import grader


def changed(old, new):
    return RIGHT | {"nim.py": RIGHT["nim.py"].replace(old, new)}


def test_a_class_with_and_without_a_cost(tmp_path, no_worker_processes):
    slip, mistake = changed("isover(self) -> bool:", "isover(self) -> bool"), changed("== 1", "== 0")
    out = tmp_path / "out"
    batch = ("batch", "nim", write_class(tmp_path / "class", ada=slip, basil=mistake), "--out", out)
    listed = grader(*batch).stdout.partition("A slip away")[2]
    assert "ada" in listed and "basil" not in listed
    assert "def isover(self) -> bool:" in listed and "100" in listed
    before = scores(out)
    assert before["ada"]["score"] == "88"
    page = (out / "index.html").read_text()
    assert "A slip away" in page and "One line away" in page and "crashed" not in page
    assert results(out)["basil"]["repairs"][0]["edits"][0]["after"].endswith("== 1")
    assert "sum(self.rows) == 1" not in (out / before["basil"]["feedback"]).read_text()

    (tmp_path / "overrides.csv").write_text("id,change,reason\nada,7,A colon\n")
    grader(*batch, "--overrides", tmp_path / "overrides.csv")
    grader(*batch, "--slip-cost", "3")
    assert scores(out)["ada"]["status"] == "needs_review"  # or the colon would be forgiven twice

    grader(*batch, "--slip-cost", "3", "--forget", "overrides")
    ada = scores(out)["ada"]
    assert (ada["score"], ada["automatic_score"], ada["slips_forgiven"]) == ("97", "88", "9")
    assert scores(out)["basil"] == before["basil"]

    assert "keeps a slip cost of 3" in grader(*batch, "--no-repairs").stderr
    assert "Slips: cost at most 3 each" in grader(*batch).stdout
    assert scores(out)["ada"] == ada
    grader(*batch, "--no-repairs", "--forget", "policy")
    assert [result["repairs"] for result in results(out).values()] == [[], []]
