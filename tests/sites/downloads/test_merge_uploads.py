import io

from tests.sites.layouts import NEW, OLD, TREE, read, write_folder, write_zip


def attempts(tmp_path, earlier, newest):
    files = {
        f"1-2 - Ada - Oct {day}, 2026 105 PM/{name}": content
        for day, upload in ((9, earlier), (10, newest))
        for name, content in upload.items()
    }
    return read(write_folder(tmp_path, files))[1]["1"][1]


def test_attempts_are_compared_inside_their_archives(tmp_path):
    zipped = write_zip(io.BytesIO(), {"lab/nim.py": OLD, "lab/gametree.py": TREE, "lab/toys.py": ""})
    work = attempts(tmp_path, {"lab.zip": zipped.getvalue()}, {"nim.py": NEW})
    assert work.files == {"nim.py": NEW, "gametree.py": TREE}
    assert len(work.doubts) == 1


def test_an_earlier_file_never_displaces_newer_work_under_another_name(tmp_path):
    work = attempts(tmp_path, {"nim.py": OLD, "gametree.py": TREE}, {"fixed.py": NEW})
    assert work.files == {"fixed.py": NEW, "gametree.py": TREE}
    assert "Left out 'nim.py'" in work.doubts[1]
