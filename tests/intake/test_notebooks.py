import json

import pytest

from grader.intake.magics import plain_python
from grader.model.result import Location
from tests.intake.samples import EVERYTHING, MINIMAX, NIM, OTHER_NIM, SKELETON, TREE, home, notebook, work

TEXT = {"cell_type": "markdown", "metadata": {}, "source": OTHER_NIM}


def test_lines_are_found_by_cell():
    found = work({"lab.ipynb": notebook(TEXT, "x = 1", "", "%%time\n" + NIM, TREE, MINIMAX)})
    (source,) = found.sources
    line = source.text.split("\n").index("class Nim:") + 1
    assert source.locate(line) == Location("lab.ipynb", 2, 4)
    assert found.aliases == {"gametree": "nim", "minimax": "nim", "lab": "nim"}
    assert (found.notes, found.doubts) == (("Graded 'lab.ipynb' as nim.py, gametree.py and minimax.py.",), ())


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("line_ends", [True, False])
def test_an_old_version(version, line_ends):
    code = {"cell_type": "code", "language": "python", "outputs": [], "input": NIM.splitlines(line_ends)}
    sheets = [{"cells": [{"cell_type": "heading", "level": 1, "source": ["Lab"]}]}, {"cells": [code]}]
    found = work({"lab.ipynb": json.dumps({"nbformat": version, "metadata": {}, "worksheets": sheets})})
    assert (home(found, "Nim").text.strip(), home(found, "Nim").cells) == (NIM.strip(), ((1, 2),))


@pytest.mark.parametrize(
    "flawed", [3, {}, {"cell_type": "code"}, {"cell_type": "code", "input": [1], "outputs": [None]}]
)
def test_a_flawed_cell_in_an_old_version_spoils_no_other(flawed, caplog):
    sheets = [None, {"cells": [flawed, {"cell_type": "code", "input": NIM}]}]
    source = home(work({"lab.ipynb": json.dumps({"worksheets": sheets})}), "Nim")
    assert (source.text, source.cells) == (NIM + "\n", ((1, 2),))
    assert not caplog.records


@pytest.mark.parametrize(
    "flawed",
    [
        3,
        None,
        {},
        {"cell_type": "code"},
        {"cell_type": "code", "source": None},
        {"cell_type": "code", "source": [1, None]},
        {"cell_type": "code", "source": "x = '\ud800'", "outputs": [{"text": "x" * 3_000_000}]},
        "x = (",
        '"""',
    ],
    ids=range(9),
)
def test_a_flawed_cell_spoils_no_other(flawed):
    source = home(work({"lab.ipynb": notebook(flawed, NIM)}), "Nim")
    assert source.text.encode().endswith(NIM.encode() + b"\n")
    assert source.cells[-1][1] == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["lab.ipynb", "lab.ipynb.txt", "lab.json", "lab.py"])
def test_a_notebook_under_any_name(name, encoding):
    assert home(work({name: notebook(EVERYTHING).encode(encoding)}), "Nim").text == EVERYTHING + "\n"


def test_python_renamed_as_a_notebook():
    assert home(work({"lab.ipynb": EVERYTHING}), "Nim").text == EVERYTHING


def test_files_that_a_notebook_writes():
    first, second = NIM.split("    def draw")
    cells = [
        "%%writefile nim.py\n" + OTHER_NIM,
        "%%writefile nim.py\n" + first,
        "%%writefile -a 'nim.py'\n    def draw" + second,
        "%%writefile ../../rows.txt\n2 3 4",
        "from nim import Nim\n" + TREE,
    ]
    found = work({**SKELETON, "lab.ipynb": notebook(*cells)})
    source = home(found, "Nim")
    assert (source.path, source.cells) == ("nim.py", ((1, 2), (first.count("\n") + 3, 3)))
    assert "range(1, row)" not in source.text
    assert home(found, "GameTree").text.startswith("from nim import Nim")
    assert (found.data, found.doubts) == ({"rows.txt": b"2 3 4\n"}, ())


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("%matplotlib inline\n!echo don't (\nx = 1", {"x": 1}),
        ("if True:\n    !ls\nx = 1", {"x": 1}),
        ("y = !ls\nz = %pwd\nlen?\n??len\npip install numpy\nx = 1", {"x": 1}),
        ("!echo a \\\n  b\nx = 1", {"x": 1}),
        ("%time x = [1,\n 2]\ny = %time len(x)", {"x": [1, 2], "y": 2}),
        ("%time\n%timeit -n 3 1/0\nx = 1", {"x": 1}),
        ("\n%%capture out\n%%time\nx = 1", {"x": 1}),
        ("%%bash\nx=1", {}),
        ("x = (7\n% 4\n!= 2)", {"x": True}),
        ("x = 7 \\\n%4", {"x": 3}),
        ('x = """\n%a\n!b?\n"""  # why?', {"x": "\n%a\n!b?\n"}),
        ("    x = 1\n    if x:\n        y = 2", {"x": 1, "y": 2}),
        (">>> if True:\n...     x = 1", {"x": 1}),
        ("In [1]: if True:\n   ...:     x = 1", {"x": 1}),
        ("cd = 1\nls = [1]\npip = 2 if cd in ls else 3\ncd if cd else ls", {"cd": 1, "ls": [1], "pip": 2}),
    ],
)
def test_ipython_syntax_becomes_python_line_for_line(cell, names):
    text, found = plain_python(cell), {}
    exec(text, {}, found)
    assert found == names
    assert text.count("\n") == cell.count("\n")


def test_running_a_script_imports_it():
    assert plain_python("%run -i ./nim.py").startswith("from nim import *")
