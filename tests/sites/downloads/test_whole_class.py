import io

import pytest

from grader.errors import UsageError
from grader.sites.downloads.whole_class import refuse_a_class
from tests.intake.samples import NIM, TREE, tarred
from tests.sites.layouts import OUTLINE, write_folder, write_zip

CLASSES = [
    ["quillada_4021_88301_nim.py", "fernbasil_LATE_4022_88302_nim.py"],
    ["Ada Quill_1_assignsubmission_file/nim.py", "Basil Fern_2_assignsubmission_file/nim.py"],
    ["Lab_ada_attempt_2026-10-05-13-05-09_nim.py", "Lab_basil_attempt_2026-10-05-13-05-09_nim.py"],
    ["1-9 - Ada Quill - Oct 5, 2026 105 PM/nim.py", "2-9 - Basil Fern - Oct 5, 2026 105 PM/nim.py"],
    ["export/submission_1/nim.py", "export/submission_2/nim.py", "export/submission_metadata.yml"],
    ["class/ada/nim.py", "class/basil/lab/nim.py"],
    ["student1.py", "student2.py"],
    ["204511/nim.py", "204512/nim.py"],
]
SINGLES = [
    ["nim.py", "gametree.py", "old/nim.py"],
    ["rules/nim.py", "building/gametree.py"],
    ["part1/nim.py", "part2/nim.py", "part3/nim.py", "part3/gametree.py"],
    ["rules/nim.py", "whole/nim.py", "whole/gametree.py"],
    ["ada/nim.py", "ada_v2/nim.py", "backup/nim.py"],
    ["quillada_4021_88301_nim.py", "quillada_4021_88302_gametree.py"],
    ["part_1_2026_nim.py", "part_2_2026_gametree.py"],
    [],
]


def forms(folder, names):
    text = {"yml": "submission_1: {}\nsubmission_2: {}\n", "gametree.py": TREE}
    files = {name: next((text[end] for end in text if name.endswith(end)), NIM) for name in names}
    yield write_folder(folder / "folder", files)
    yield write_zip(folder / "a.zip", files)
    yield write_zip(folder / "b.zip", {"inner.zip": write_zip(io.BytesIO(), files).getvalue()})
    yield write_folder(folder, {"c.tgz": tarred(files)}) / "c.tgz"


@pytest.mark.parametrize("names", CLASSES)
def test_a_class_is_sent_to_batch(tmp_path, names):
    for path in forms(tmp_path, names):
        with pytest.raises(UsageError, match="grader batch"):
            refuse_a_class(path, "nim", OUTLINE)


@pytest.mark.parametrize("names", SINGLES)
def test_one_students_folders_are_no_class(tmp_path, names):
    for path in forms(tmp_path, names):
        refuse_a_class(path, "nim", OUTLINE)
