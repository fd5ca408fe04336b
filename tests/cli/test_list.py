from tests.command import grader


def test_an_assignment_lists_the_checks_that_count_with_the_rubrics_points(tmp_path):
    rubric = tmp_path / "short.toml"
    rubric.write_text(
        'extends = "nim"\ndrop = ["tree", "minimax", "nim.turns", "nim.draw"]\n'
        "[checks]\nnim.rows.points = 1\nnim.moves.points = 12.5\n"
    )
    assert grader("list", rubric).stdout.splitlines() == [
        "nim.rows       1 point   A new state keeps its rows",
        "nim.moves   12.5 points  moves() lists every legal move",
        "nim.isover    12 points  isover() is true with one object left",
    ]


def test_an_unknown_assignment_is_wrong_usage():
    ran = grader("list", "nimm")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "Did you mean 'nim'?" in ran.stderr
