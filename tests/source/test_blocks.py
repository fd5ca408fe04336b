import time

import pytest

from grader.source.blocks import cell_ranges, logical_lines, top_level_blocks


def starts(text):
    """The first line and the name of each block."""
    rows = text.split("\n")
    return [(block.first, block.defined_name) for block in top_level_blocks(rows, 1, len(rows))]


def test_a_logical_line_has_no_comments_and_no_text_in_its_strings():
    rows = ["x = f('(',  # )", "  2)", "", "if x:", "\ty = '''a", "b''' + \\", "1"]
    lines = logical_lines(rows, 1, len(rows))
    assert [(line.number, line.indent, line.code.split()) for line in lines] == [
        (1, 0, ["x", "=", 'f("",', "2)"]),
        (4, 0, ["if", "x:"]),
        (5, 8, ["y", "=", '""', "+", "1"]),
    ]


def test_a_block_keeps_its_decorators_its_clauses_and_its_rows_at_the_margin():
    text = "@a(\n1,\n)\n@b\ndef f(): pass\nif x:\n  pass\n# why\nelse:\n  y = [\n1]\nz = '''\ndef g():\n'''"
    assert starts(text) == [(1, "f"), (6, None), (12, None)]


def test_a_bracket_left_open_takes_only_the_rows_indented_under_it():
    assert starts("x = (1,\n  2\nimport math\ny = [\n3]\ndef f(): pass") == [
        (1, None),
        (3, None),
        (4, None),
        (6, "f"),
    ]


@pytest.mark.parametrize("first", ['"""Open.', 'Shut."""', '"""'])
@pytest.mark.parametrize("second", ['"""Fine."""', '"""\n    Fine.\n    """', '"""Open too.', "pass"])
def test_a_docstring_left_open_does_not_swallow_the_next_function(first, second):
    assert starts(f"def f():\n    {first}\ndef g():\n    {second}\n") == [(1, "f"), (3, "g")]


def test_code_that_is_switched_off_stays_off_when_a_later_docstring_is_left_open():
    text = '"""\ndef old():\n    pass\n"""\ndef f():\n    """Open.\ndef g(): pass'
    assert starts(text) == [(1, None), (5, "f"), (7, "g")]


@pytest.mark.parametrize("above", ["def f():\n    pass", "def f(): pass\n"])
@pytest.mark.parametrize("margin", [" ", "\t"])
def test_a_definition_with_a_stray_indent_is_a_block_of_its_own(above, margin):
    assert starts(f"{above}\n{margin}def g():\n    pass") == [(1, "f"), (3, "g")]


def test_an_inner_function_stays_in_the_outer_one():
    assert starts("def f()\n    def g():\n        pass\n    def h(): pass") == [(1, "f")]


def test_cells_cover_the_file():
    assert (cell_ranges(9, []), cell_ranges(9, [1, 4])) == ([(1, 9)], [(1, 3), (4, 9)])


@pytest.mark.parametrize(
    "piece",
    ["(\n", ")\n", "@a\n", '\\"""\ndef a\n', '"""a\ndef b():\n', '"""\ndef a\n""" ', " def a():\n", "="],
)
def test_the_time_grows_no_faster_than_the_text(piece):
    def seconds(size):
        start = time.process_time()
        starts('"""' + piece * (size // len(piece)))
        starts(piece * (size // len(piece)))
        return time.process_time() - start

    # Twenty times the text would take 400 times as long if the time were quadratic.
    assert seconds(100_000) < 100 * max(seconds(5_000), 0.02)
