from hypothesis import given, settings
from hypothesis import strategies as st

from grader.sandbox.printed import Printed
from grader.sandbox.stopped import read_frames

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)
PIECES = st.lists(
    st.sampled_from([b"\n", b"\n" * 7, b"a", b"b\r\n", b"\xff" * 300, "é".encode() * 99, b"\0"])
)


def kept(*chunks):
    printed = Printed()
    for chunk in chunks:
        printed.add(chunk)
    return printed.text()


@SEEDED
@given(PIECES)
def test_what_is_kept_is_small_valid_and_the_same_however_it_arrives(pieces):
    assert kept(*pieces) == kept(b"".join(pieces))
    assert len(kept(*pieces).encode()) <= 2048


def test_ten_lines_are_kept_whole_and_the_eleventh_is_counted():
    lines = [str(n) for n in range(11)]
    assert kept("\n".join(lines[:10]).encode()) == "\n".join(lines[:10])
    assert kept("\n".join(lines).encode()).split("\n") == [*lines[:5], "... 1 line left out ...", *lines[6:]]


@SEEDED
@given(st.lists(st.binary() | st.sampled_from([b'\n  File "', b'", line 7 in f', b"\\U000fffff", b"\\u"])))
def test_a_forged_dump_gives_only_well_formed_frames(pieces):
    for file, line, function in read_frames(b"".join(pieces)):
        assert (type(file), type(line), type(function)) == (str, int, str)
