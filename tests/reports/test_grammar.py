import pytest

from grader.reports.grammar import singular


@pytest.mark.parametrize(
    ("several", "one"),
    [
        ("cannot empty a row", "cannot empty a row"),
        ("could not be checked", "could not be checked"),
        ("have not written this yet", "has not written this yet"),
        ("do not return the moves", "does not return the moves"),
        ("are off by one", "is off by one"),
        ("always let A start", "always lets A start"),
        ("wrongly copy the rows", "wrongly copies the rows"),
        ("apply each move twice", "applies each move twice"),
        ("rely on the order", "relies on the order"),
        ("play on after a win", "plays on after a win"),
        ("crash on the empty board", "crashes on the empty board"),
        ("need every move to win", "needs every move to win"),
        ("skipped the base case", "skipped the base case"),
        ("swap the most and the least", "swaps the most and the least"),
        ("take the most and then alternate", "takes the most and then alternates"),
        ("take the most and then the least", "takes the most and then the least"),
        ("negate it and so choose the worst", "negates it and so chooses the worst"),
    ],
)
def test_the_verbs_agree_with_one_student(several, one):
    assert singular(several) == one
