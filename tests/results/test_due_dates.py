import pytest

from grader.errors import UsageError
from grader.results.lateness import read_due


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("2026-10-05", "2026-10-05T23:59:00"),
        (" 2026-10-05 9:00 ", "2026-10-05T09:00:00"),
        ("2026-10-05t23:59z", "2026-10-05T23:59:00+00:00"),
        ("2026-10-05 23:59:30 -0400", "2026-10-05T23:59:30-04:00"),
        ("2026-10-05T23:59:00.000000-08:00", "2026-10-05T23:59:00-08:00"),
    ],
)
def test_a_due_date_is_read(text, due):
    assert read_due(text).isoformat() == due


@pytest.mark.parametrize(
    "text", ["05/10/2026", "2026-10", "2026-10-05T23:5", "2026-02-30", "2026-10-05 25:00"]
)
def test_a_due_date_in_doubt_is_refused(text):
    with pytest.raises(UsageError, match="cannot read the due date"):
        read_due(text)
