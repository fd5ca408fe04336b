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


@pytest.mark.parametrize(
    "text", ["", "x", "# \xe9\n", "gr\xf6\xdfe = 1\n", 'print("\u250c\u2500\u2510 \u274c\u2b55")\n']
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_very_short_file(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_coding_line_that_stayed_behind_when_the_file_was_converted_is_ignored():
    text = "# coding: cp1252\n" + TEXT
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        ("\u0438\u0433\u0440\u0430", "cp1251"),
        ("\u6e38\u620f\u7ed3\u675f", "gbk"),
        ("\u30b2\u30fc\u30e0", "shift_jis"),
    ],
)
@pytest.mark.parametrize("end", ["", "\n"])  # Only an even number of bytes can be taken for UTF-16.
def test_a_comment_in_another_code_page_leaves_the_code_whole(comment, encoding, end):
    code = "class Nim:\n    pass\n" + end
    assert decode_text(f"# {comment}\n{code}".encode(encoding)).partition("\n")[2] == code


@pytest.mark.parametrize(
    "codec", ["nonsense", "rot13", "punycode", "utf-16", "unicode_escape", "cp037", "utf-8"]
)
def test_a_coding_line_that_cannot_be_right_is_ignored(codec):
    text = f"# coding: {codec}\nx = '\\n\xe9'\n"
    assert decode_text(text.encode("cp1252")) == text


def test_one_stray_byte_leaves_the_code_whole():
    assert decode_text(TEXT.encode() + b"# \x92").splitlines()[1:3] == ["class Nim:", "    pass"]


@pytest.mark.parametrize("padding", [b"\x1a", b"\0", b"\0" * 5000])
def test_padding_is_dropped(padding):
    assert decode_text(b"x = 1\n" + padding) == "x = 1\n"


@pytest.mark.parametrize("name", ["Se\xe1n O\u2019Brien", "Zo\xeb M\xfcller", "Fran\xe7ois C\xf4t\xe9"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_short_windows_file_is_not_taken_for_utf_16(name, end):
    assert decode_text(f"name\n{name}{end}".encode("cp1252")) == f"name\n{name}{end}"


@pytest.mark.parametrize("encoding", WIDE)
def test_wide_text_may_mix_scripts_and_symbols(encoding):
    text = "# \U0001f3b2 \u03a3\u03bf \uae40 \u0645\u062d \u250c\u2500\u2510\n" * 200
    assert decode_text(text.encode(encoding)) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from([b"", b"\xff\xfe", b"\0\0\xfe\xff", b"# coding: gbk\n"]), st.binary())
def test_any_bytes_give_valid_text(start, data):
    assert b"\r" not in decode_text(start + data).encode()
