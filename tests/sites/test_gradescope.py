import pytest

from grader.errors import UsageError
from grader.model.result import Submitter
from tests.sites.layouts import NEW, read, write_folder

METADATA = """---
submission_1:
  :submitters:
  - :name: Ada Quill
    :sid: 0123
    :email: ada@school.example
  - :name: Basil Fern
    :sid: '77'
  :created_at: &1 2026-10-05 13:05:09.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: 3
submission_2:
  :submitters:
  - :name: No
    :sid:
    :email: no@school.example
  :created_at: *1
submission_3:
  :submitters:
  - {":name": Cleo, ":sid": none, ":email": c@school.example}
submission_4:
  :submitters:
  - {":name": Dario, ":sid": none, ":email": d@school.example}
"""


def test_gradescope(download):
    files = {f"submission_{number}/nim.py": NEW for number in (1, 2, 3, 9)}
    found, by_id = download(files | {"submission_metadata.yml": METADATA})
    when = "2026-10-05T13:05:09+00:00"
    members = (Submitter("0123", "Ada Quill", email="ada@school.example"), Submitter("77", "Basil Fern"))
    assert [student for student, _ in by_id.values()] == [
        Submitter("0123", "Ada Quill and Basil Fern", submitted=when, members=members),
        Submitter("c@school.example", "Cleo", email="c@school.example"),
        Submitter("no@school.example", "No", submitted=when, email="no@school.example"),
    ]
    assert "'submission_4' for Dario" in found.notices[0]
    assert "'submission_9/': submission_metadata.yml does not say whose it is" in found.notices[1]


def test_damaged_gradescope_metadata_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"submission_metadata\.yml is damaged"):
        read(write_folder(tmp_path, {"submission_metadata.yml": "a: [", "a/nim.py": NEW}))
