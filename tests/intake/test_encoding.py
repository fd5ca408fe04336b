import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.encoding import decode_text

TEXT = "# Zo\xeb\u2019s game \u2013 \u20ac5\nclass Nim:\n    pass\n"
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", *WIDE])
def test_unmarked_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode_text(TEXT.replace("\n", line_end).encode(encoding)) == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
def test_a_byte_order_mark_is_dropped(encoding):
    assert decode_text(("\ufeff" + TEXT).encode(encoding)) == TEXT


@pytest.mark.parametrize("encoding", WIDE)
def test_wide_text_in_another_script_needs_no_mark(encoding):
    text = "id,name\n4021,\u0410\u0434\u0430 \u041a\u0432\u0438\u043b\u043b\n4022,\u4e00\u4e8c\n"
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("start", ["# -*- coding: cp1251 -*-\n", "#!/usr/bin/python\n# coding=cp1251\n"])
def test_a_coding_line_is_honoured_unless_the_file_was_converted(start):
    text = start + "# \u0438\u0433\u0440\u0430\n"
    assert decode_text(text.encode("cp1251")) == text
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize(
    "codec", ["nonsense", "rot13", "punycode", "utf-16", "unicode_escape", "cp037", "utf-8"]
)
def test_a_coding_line_that_cannot_be_right_is_ignored(codec):
    text = f"# coding: {codec}\nx = '\\n\xe9'\n"
    assert decode_text(text.encode("cp1252")) == text


def test_one_stray_byte_does_not_garble_the_rest():
    assert decode_text("gr\xf6\xdfe = 1 # ".encode() + b"\x92") == "gr\xf6\xdfe = 1 # \u2019"


@pytest.mark.parametrize("padding", [b"\x1a", b"\0", b"\0" * 5000])
def test_padding_is_dropped(padding):
    assert decode_text(b"x = 1\n" + padding) == "x = 1\n"
    assert decode_text(b"x" + padding) == "x"


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from([b"", b"\xff\xfe", b"\0\0\xfe\xff", b"# coding: gbk\n"]), st.binary())
def test_any_bytes_give_valid_text(start, data):
    assert b"\r" not in decode_text(start + data).encode()
