import py_compile
import shutil
import subprocess
import sys
from pathlib import Path

import charset_normalizer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import NotGradable
from grader.intake.files import LeftOut, safe_path
from grader.intake.limits import MAX_CODE_BYTES, MAX_DATA_BYTES, MAX_FILE_BYTES
from grader.model.text import printable
from tests.intake.samples import CLEAN, EVERYTHING, NIM, REST, SKELETON, TREE, home, notebook, work, zipped

WORD = zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": NIM})
UNREADABLE = [
    ("nim.py", b"", "is empty"),
    ("nim.py", b"\xef\xbb\xbf \r\n", "is empty"),
    ("report.pdf", b"%PDF-1.7\n", "is a PDF document"),
    ("nim.py", b"%PDF-1.7\n", "is a PDF document"),
    ("nim.py", "{\\rtf1\\ansi\n" + NIM, "is a rich text (RTF) document"),
    ("nim.py", "\n<!DOCTYPE html>\n<pre>\n" + NIM, "is a web page"),
    ("nim.py", WORD, "is an Office document"),
    ("nim.docx", WORD, "is an Office document"),
    ("nim.py", bytes(range(256)) * 4, "is not plain text"),
    ("lab.rar", b"Rar!\x1a\x07\x00", "is a RAR archive (use zip)"),
    ("lab.7z", b"7z\xbc\xaf\x27\x1c", "is a 7z archive (use zip)"),
    ("lab.zip", zipped(CLEAN)[:200], "is cut off or damaged"),
    ("lab.zip", zipped({}), "is an archive with no files in it"),
    ("lab.zip", b"Access denied", "is not an archive that can be opened"),
    ("lab.ipynb", "hello", "is not a notebook"),
    ("lab.ipynb", "[]", "is not a notebook"),
    ("lab.ipynb", "{}", "is not a notebook: it has no cells"),
    ("lab.ipynb", "[" * 200_000, "is not a notebook"),
    ("lab.ipynb", notebook(EVERYTHING)[:-30], "is cut off or damaged at line 1"),
    ("lab.ipynb", notebook(), "has no code cells"),
    ("notes.txt", "Sorry, I ran out of time.", "is not Python"),
    ("toys.py", "class Toy: pass", "came with the handout"),
    ("nim.py", LeftOut.LINK.mark, "is a link, not a file"),
]


@pytest.mark.parametrize(("name", "data", "cause"), UNREADABLE, ids=[row[2] for row in UNREADABLE])
def test_nothing_readable_names_the_cause(name, data, cause):
    with pytest.raises(NotGradable) as refusal:
        work({name: data})
    assert str(refusal.value) == (
        f"There is no Python code to grade: '{name}' {cause}. Hand in nim.py, gametree.py and minimax.py."
    )


@pytest.mark.parametrize("files", [{}, {".DS_Store": "x", "__MACOSX/._nim.py": NIM}, {"__init__.py": ""}])
def test_an_empty_submission(files):
    with pytest.raises(NotGradable, match="The submission is empty"):
        work(files)


def test_compiled_python_is_named(tmp_path):
    (tmp_path / "nim.py").write_text(NIM)
    compiled = Path(py_compile.compile(tmp_path / "nim.py")).read_bytes()
    with pytest.raises(NotGradable, match="is compiled Python"):
        work({"nim.pyc": compiled})


def test_an_unreadable_file_is_a_doubt_only_where_work_is_missing():
    remark = ("Not read: 'lab.rar' is a RAR archive (use zip).",)
    assert work({**SKELETON, "lab.rar": b"Rar!\x1a"}).doubts == remark
    complete = work({**CLEAN, "lab.rar": b"Rar!\x1a"})
    assert (complete.notes, complete.doubts) == (remark, ())
    assert not work({**REST, "nim.py": "", "report.pdf": b"%PDF-"}).doubts


def test_remarks_stay_few_and_short():
    found = work(
        {
            **CLEAN,
            **{
                f"{'x' * 300}\u202e{n}.{end}": "%PDF-" * (end == "pdf") + "#"
                for n in range(50)
                for end in ("pdf", "py")
            },
        }
    )
    assert len(found.notes) == 2
    assert all(len(note) < 600 and printable(note) == note and "more" in note for note in found.notes)


def test_data_lies_beside_the_code_that_opens_it():
    files = {
        **CLEAN,
        "tables/wins.json": "{}",
        "big.csv": "x" * MAX_DATA_BYTES,
        "a:b.txt": "",
        "NIM.py/x": "",
    }
    found = work({f"lab/{name}": data for name, data in files.items()})
    assert found.data == {"tables/wins.json": b"{}"}
    assert found.notes == (
        "Left out for its size or its name: 'lab/NIM.py/x', 'lab/a:b.txt' and 'lab/big.csv'.",
    )


def test_too_much_code():
    with pytest.raises(NotGradable, match="3 MB of code"):
        work({f"{n}.py": "#" * MAX_FILE_BYTES for n in range(MAX_CODE_BYTES // MAX_FILE_BYTES + 1)})
    assert "over the size limit" in work({**CLEAN, "table.py": "#" * (MAX_FILE_BYTES + 1)}).doubts[0]


def test_two_helpers_of_one_name_raise_a_doubt():
    files = {"a/nim.py": "import util\n" + NIM, "b/gametree.py": "import util\n" + TREE, "a/util.py": "x = 1"}
    assert not work({**files, "b/util.py": "x = 1"}).doubts
    assert "'b/util.py'" in work({**files, "b/util.py": "x = 2"}).doubts[0]


@pytest.mark.parametrize(
    "piece",
    [
        "(",
        '"',
        '"""',
        "\\",
        "a,",
        "a=",
        " ",
        "a ",
        "if ",
        "from a",
        "x.",
        "%a",
        "class A:\n",
        "\\\n",
        "a;",
        "?",
    ],
)
@pytest.mark.parametrize("name", ["nim.py", "nim.ipynb"])
def test_repetitive_text_is_scanned_to_its_end(piece, name):
    """Anything worse than linear would run into the timeout."""
    text = "a" + piece * (150_000 // len(piece)) + "\n" + NIM
    assert home(work({name: text if name == "nim.py" else notebook(text)}), "Nim").origin == name


PARTS = [
    "nim",
    "Nim",
    "gametree",
    "toys",
    "a",
    "A",
    "random",
    "__init__",
    "..",
    "",
    "x y",
    "\udcff",
    "con",
    "\xe9" * 130,
]
PATHS = st.builds(
    lambda parts, ending: "/".join(parts) + ending,
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=3),
    st.sampled_from([".py", ".py", ".py", ".PY", ".txt", "", ".ipynb"]),
)
IMPORTS = [
    "import a",
    "from a.nim import Nim",
    "from . import nim",
    "from ...a import *",
    "from nim import *",
]
IMPORTS += [
    "import random",
    "from .toys import x",
    "import A.a.a",
    "from Nim import Nim",
    "from toys.a import b",
]
TEXTS = st.lists(st.sampled_from([NIM, TREE, *SKELETON.values(), *IMPORTS, '"""', "("]), max_size=4).map(
    "\n".join
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.dictionaries(PATHS, TEXTS | TEXTS.map(notebook), max_size=6))
def test_any_files_give_a_sound_submission_in_any_order(files):
    try:
        found = work(files)
    except NotGradable:
        return
    assert work(dict(reversed(files.items()))) == found
    paths = [*(source.path for source in found.sources), *found.data]
    assert all(safe_path(path) == path and len(path.encode()) < 256 for path in paths)
    folded = [path.lower() + "/" for path in paths]
    assert all(sum(other.startswith(path) for other in folded) == 1 for path in folded)
    modules = {source.module for source in found.sources}
    assert set(found.homes.values()) <= modules
    assert set(found.aliases.values()) <= modules | {"toys"}
    assert "toys" not in modules | set(found.aliases)
    assert modules.isdisjoint(found.aliases)


@pytest.mark.parametrize("folder", ["toys", "heapq"])
def test_an_unused_package_hides_no_given_or_standard_module(folder):
    found = work({"nim.py": NIM, f"{folder}/__init__.py": "", f"{folder}/extra.py": "x = 1"})
    assert {source.module for source in found.sources} == {"nim", f"{folder}_", f"{folder}_.extra"}


def test_the_standard_library_and_charset_normalizer_are_enough(tmp_path):
    shutil.copytree(Path(charset_normalizer.__file__).parent, tmp_path / "charset_normalizer")
    code = (
        f"import sys; sys.path.append({str(tmp_path)!r})\n"
        "from tests.intake.samples import *\n"
        "print(len(work({'a.zip': zipped({'a.ipynb': notebook(EVERYTHING)})}).homes))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-S", "-c", code], cwd=root, text=True) == "4\n"
