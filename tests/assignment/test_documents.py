import codecs
import re

import pytest

from grader.assignment.documents import MOST_BYTES, Document
from grader.errors import RubricError
from grader.grading.planning import load_plan
from tests.authoring.small import FILES, edit, mistake, small


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("cp1252"),
    ],
    ids=["bom", "crlf", "cr", "utf-16", "windows-1252"],
)
def test_files_load_the_same_however_they_were_saved(tmp_path, save):
    two_lines = mistake("m", "sign.value", "OLD", "pass").replace(
        "'OLD'", '"""return -1 if n < 0 else 1\n"""'
    )
    rubric = small(tmp_path, mistakes=two_lines)
    edit(rubric, "[files]", 'title = "Voilà"\n[files]')
    edit(tmp_path / "reference/small/checks.py", "doubles", "doubles, voilà")
    clean = load_plan(rubric)
    for name in (*FILES, "reference/small/mistakes.toml"):
        (tmp_path / name).write_bytes(save((tmp_path / name).read_text(encoding="utf-8")))
    assert load_plan(rubric) == clean


TEXT = '''# points = 0
note = """
[a.b]
points = 1
"""
[a.other]
points = 2
[[a.b.items]]
names = "x"
[[a.b.items]]
names = [
  "y",
]
[a.b]
"points" = 3
'''


@pytest.mark.parametrize(
    ("key", "line"),
    [
        (["note"], 2),
        (["a", "other", "points"], 7),
        (["a", "b", "items", 1, "names"], 11),
        (["a", "b", "items", 1, "absent"], 10),
        (["a", "b", "points"], 15),
    ],
)
def test_a_key_is_found_on_its_own_line_and_not_in_a_comment_or_a_namesake(tmp_path, key, line):
    (path := tmp_path / "r.toml").write_text(TEXT)
    assert Document.read(path).where(key) == f"{path}, line {line}"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "needs a [files] table"),
        (b"#" * (MOST_BYTES + 1), "larger than the limit of 1 MB"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"a = " + b"9" * 5000, "r.toml"),
        (b"PK\x03\x04\x1b[2J", "not valid TOML"),
    ],
    ids=["empty", "large", "deep", "long number", "zip"],
)
def test_what_is_no_rubric_is_refused_in_one_safe_line(tmp_path, data, message):
    (path := tmp_path / "r.toml").write_bytes(data)
    with pytest.raises(RubricError, match=re.escape(message)) as caught:
        load_plan(path)
    assert str(caught.value).isprintable()
