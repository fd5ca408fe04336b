"""Building downloads, and reading them back."""

import zipfile

from grader.model.submission import Outline, Wanted
from grader.sites.downloads.items import open_source
from grader.sites.downloads.merge_uploads import merge_uploads
from grader.sites.downloads.recognise import recognise

OUTLINE = Outline(
    (Wanted("Nim", "nim.py"), Wanted("GameTree", "gametree.py")),
    {"nim.py": "", "gametree.py": ""},
    ("toys.py",),
)
OLD, NEW, TREE = b"class Nim: old = 1\n", b"class Nim: new = 1\n", b"class GameTree: x = 1\n"


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write_folder(path, files):
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (path / name).mkdir()
        else:
            (path / name).write_bytes(as_bytes(content))
    return path


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read(source, excluded=None):
    """The download, and each id's student and work."""
    with open_source(source, excluded) as root:
        download = recognise(root, OUTLINE)
        return download, {h.student.id: (h.student, merge_uploads(h, OUTLINE)) for h in download.handins}
