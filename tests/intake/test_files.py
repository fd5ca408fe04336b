import gzip
import os
import stat
import struct
import subprocess
import sys
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import NotGradable, UsageError
from grader.intake import limits
from grader.intake.files import LeftOut, is_debris, read_files, safe_path, unpack
from tests.intake.samples import CLEAN, NIM, encoded, tarred, write, zipped

FILES = encoded(CLEAN)
PACKED = {
    "lab.zip": zipped(CLEAN),
    "stored.ZIP": zipped(CLEAN, zipfile.ZIP_STORED),
    "bzip2.zip": zipped(CLEAN, zipfile.ZIP_BZIP2),
    "lzma.zip": zipped(CLEAN, zipfile.ZIP_LZMA),
    "lab.tar": tarred(CLEAN, ""),
    "lab.tar.gz": tarred(CLEAN),
    "lab.tar.bz2": tarred(CLEAN, "bz2"),
    "lab.txz": tarred(CLEAN, "xz"),
    "renamed.py": zipped(CLEAN),
    "download": tarred(CLEAN),
}
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs FIFOs, links and names of any bytes")


def read_one(folder, name, data):
    return read_files(write(folder, {name: data}) / name)


def test_a_folder_and_a_single_file(tmp_path):
    write(tmp_path, CLEAN)
    assert read_files(tmp_path) == FILES
    assert read_files(tmp_path / "nim.py") == {"nim.py": NIM.encode()}


def test_no_such_path(tmp_path):
    with pytest.raises(UsageError, match=r"no such file or folder: .*absent"):
        read_files(tmp_path / "absent")


@pytest.mark.parametrize("name", PACKED)
def test_every_kind_of_archive_alone_and_nested(tmp_path, name):
    assert read_one(tmp_path, name, PACKED[name]) == FILES
    nested = {f"{name}/{path}": data for path, data in FILES.items()}
    assert read_files(tmp_path) == unpack({name: PACKED[name]}) == unpack(nested) == nested


def test_a_compressed_single_file(tmp_path):
    assert read_one(tmp_path, "nim.py.gz", gzip.compress(NIM.encode())) == {"nim.py": NIM.encode()}


def test_the_self_check_is_not_opened():
    assert list(unpack({"check.pyz": zipped(CLEAN)})) == ["check.pyz"]


@pytest.mark.parametrize(
    "path",
    [
        *(
            "__MACOSX/lab/._nim.py",
            "._nim.py",
            "a/.DS_Store",
            "Thumbs.db",
            "Desktop.ini",
            "a/__pycache__/x.pyc",
        ),
        *(".ipynb_checkpoints/a.ipynb", "nim.py~", ".nim.py.swp", "#nim.py#", ".#nim.py", ".git/HEAD"),
        *("a/node_modules/b/c.js", "venv/bin/python", "x/Lib/site-packages/a.py", ".history/nim_1.py"),
    ],
)
def test_debris(path):
    assert is_debris(path)
    assert unpack({path: b"x", **FILES}) == FILES


@pytest.mark.parametrize("path", ["venv/nim.py", "lib/board.py", "env/nim.py", "bin/nim.py", "my.git.py"])
def test_not_debris(path):
    assert not is_debris(path)


@pytest.mark.parametrize("form", ["folder", "zip", "tar"])
@pytest.mark.parametrize("place", ["", "any name/"])
def test_an_environment_counts_against_no_limit(tmp_path, monkeypatch, form, place):
    monkeypatch.setattr(limits, "MAX_FILES", 10)
    monkeypatch.setattr(limits, "MAX_BYTES", 2000)
    parts = ("bin", "Lib", "include", "share/man")
    files = {f"{place}{part}/{number}.py": "x" * 500 for part in parts for number in range(11)}
    files |= {f"{place}pyvenv.cfg": "home = /usr", f"{place}mine.py": "x", **CLEAN}
    if form == "folder":
        found = read_files(write(tmp_path, files))
    else:
        found = read_one(tmp_path, f"lab.{form}", zipped(files) if form == "zip" else tarred(files))
    assert found == {f"{place}mine.py": b"x", **FILES}


def test_zip_names_are_repaired(tmp_path):
    data = zipped(
        {"lab\\nim.py": "a", "ZoXX.py": "b", "JosY.py": "c", "Zoe\u0308l.py": "d"}, zipfile.ZIP_STORED
    )
    data = data.replace(b"XX", "\xeb".encode()).replace(b"JosY", "Jos\xe9".encode("cp437"))
    assert list(read_one(tmp_path, "a.zip", data)) == ["Jos\xe9.py", "Zo\xeb.py", "Zo\xebl.py", "lab/nim.py"]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    "name", ["../x.py", "/etc/x.py", "a/../../x.py", "..\\x.py", "C:\\x.py", "a" * 2000 + "/x.py"]
)
def test_a_name_that_leads_outside_is_refused(pack, name):
    found = unpack({"a.zip": pack({name: "x", "ok.py": "y"})})
    assert found == {"x.py": LeftOut.UNSAFE.mark, "a.zip/ok.py": b"y"}


def test_names_that_clash_are_both_kept():
    assert unpack({"a/n.py": b"1", "a\\n.py": b"2", "./a//n.py": b"1"}) == {
        "a/n.py": b"1",
        "a/n (2).py": b"2",
    }


def test_links_and_devices_in_archives():
    members = []
    for name, kind in {"soft": tarfile.SYMTYPE, "hard": tarfile.LNKTYPE, "pipe": tarfile.FIFOTYPE}.items():
        members.append(tarfile.TarInfo(name))
        members[-1].type, members[-1].linkname = kind, "../outside"
    link = zipfile.ZipInfo("soft")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert unpack({"a.tgz": tarred({}, members=members), "b.zip": zipped({link: "../outside"})}) == {
        "a.tgz/hard": LeftOut.LINK.mark,
        "a.tgz/pipe": LeftOut.SPECIAL.mark,
        "a.tgz/soft": LeftOut.LINK.mark,
        "b.zip/soft": LeftOut.LINK.mark,
    }


@posix
def test_links_and_fifos_in_a_folder_are_not_opened(tmp_path):
    folder = write(tmp_path, {"outside/nim.py": NIM, "work/a.py": "x"}) / "work"
    (folder / "nim.py").symlink_to(tmp_path / "outside/nim.py")
    (folder / "more").symlink_to(tmp_path / "outside")
    os.mkfifo(folder / "pipe.py")
    link, special = LeftOut.LINK.mark, LeftOut.SPECIAL.mark
    assert read_files(folder) == {"a.py": b"x", "more": link, "nim.py": link, "pipe.py": special}
    assert read_files(folder / "pipe.py") == {"pipe.py": special}
    assert read_files(folder / "nim.py") == {"nim.py": NIM.encode()}


@posix
def test_names_on_disk_read_the_same_in_any_locale(tmp_path):
    for name in (b"caf\xe9.py", b"Zo\xc3\xab.py", b"a\x1b.py"):
        (tmp_path / os.fsdecode(name)).write_text("x")
    code = "import pathlib, grader.intake.files as f; print(ascii(list(f.read_files(pathlib.Path(%r)))))"
    for locale in ("C", "C.UTF-8"):
        environment = {**os.environ, "LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        shown = subprocess.check_output(
            [sys.executable, "-c", code % str(tmp_path)], env=environment, text=True
        )
        assert shown.strip() == ascii(["Zo\xeb.py", "a_.py", "caf\xe9.py"])


@pytest.mark.parametrize("name", ["lab.zip", "lab.tar.gz", "lab.txz"])
def test_a_cut_off_archive(tmp_path, name):
    assert read_one(tmp_path, name, PACKED[name][:-150]) == {name: LeftOut.DAMAGED.mark}


def test_a_tar_cut_off_between_files_is_not_taken_for_whole():
    assert unpack({"a.tar": PACKED["lab.tar"][:1024]}) == {"a.tar": LeftOut.DAMAGED.mark}


@pytest.mark.parametrize(
    ("offset", "value", "reason"),
    [(8, 1, LeftOut.ENCRYPTED), (10, 9, LeftOut.COMPRESSION), (16, 7, LeftOut.DAMAGED)],
)
def test_a_zip_entry_that_cannot_be_read(offset, value, reason):
    data = bytearray(zipped({"nim.py": NIM}))
    struct.pack_into("<H", data, data.rindex(b"PK\1\2") + offset, value)
    assert unpack({"a.zip": bytes(data)}) == {"a.zip/nim.py": reason.mark}


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_an_entry_that_understates_its_size_is_not_inflated(method):
    data = bytearray(zipped({"nim.py": bytes(24 * limits.MB)}, method))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 9000)
    tracemalloc.start()
    found = unpack({"a.zip": bytes(data)})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == {"a.zip/nim.py": LeftOut.DAMAGED.mark}
    assert peak < 16 * limits.MB


def test_a_large_file_is_left_out_and_large_code_is_refused(tmp_path):
    with (write(tmp_path, CLEAN) / "video.mp4").open("wb") as file:
        file.truncate(3 * limits.MAX_BYTES)
    assert read_files(tmp_path) == {**FILES, "video.mp4": LeftOut.TOO_LARGE.mark}
    (tmp_path / "video.mp4").rename(tmp_path / "table.py")
    with pytest.raises(NotGradable, match="100 MB"):
        read_files(tmp_path)


def test_too_many_files():
    files = {f"{number}.txt": b"" for number in range(limits.MAX_FILES)}
    assert len(unpack(files)) == limits.MAX_FILES
    with pytest.raises(NotGradable, match="2,000 files"):
        unpack({**files, "one more": b""})


def test_too_deep(tmp_path):
    data = zipped(CLEAN)
    for _ in range(limits.MAX_ARCHIVE_DEPTH - 1):
        data = zipped({"a.zip": data})
    assert len(unpack({"a.zip": data})) == 3
    with pytest.raises(NotGradable, match="5 archives inside"):
        unpack({"a.zip": zipped({"a.zip": data})})
    deep = {"a/" * 31 + "nim.py": b"x"}
    with pytest.raises(NotGradable, match="30 folders inside"):
        unpack(deep)
    with pytest.raises(NotGradable, match="30 folders inside"):
        read_files(write(tmp_path, deep))


def test_a_tar_is_refused_by_its_header():
    member = tarfile.TarInfo(".git/pack")
    member.size = 2 * limits.MAX_TAR_BYTES
    with pytest.raises(NotGradable, match="1,024 MB"):
        unpack({"a.tar": member.tobuf()})


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.sampled_from(sorted(PACKED)), st.dictionaries(st.integers(0, 3000), st.integers(0, 255), max_size=4)
)
def test_a_damaged_archive_gives_safe_files_or_a_refusal(name, changes):
    data = bytearray(PACKED[name])
    for place, byte in changes.items():
        data[place % len(data)] = byte
    try:
        found = unpack({name: bytes(data)})
    except NotGradable:
        return
    assert found
    assert all(safe_path(path) == path for path in found)
    assert unpack(found) == found


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_of_two_entries_with_one_path_the_later_counts(pack):
    assert unpack({"a": pack({"nim.py": "old", "b.py": "", "./nim.py": "new"})}) == {
        "a/b.py": b"",
        "a/nim.py": b"new",
    }


def test_a_file_that_tar_was_given_twice_is_not_lost():
    again = tarfile.TarInfo("nim.py")
    again.type, again.linkname = tarfile.LNKTYPE, "nim.py"
    assert unpack({"a": tarred({"nim.py": "x"}, members=[again])}) == {"a/nim.py": b"x"}


@pytest.mark.parametrize("form", ["folder", "zip", "tar", "zip in a zip"])
@pytest.mark.parametrize(
    ("limit", "files"),
    [
        ("MAX_FILES", lambda over: {f"{number}.txt": "" for number in range(30 + over)}),
        ("MAX_BYTES", lambda over: {"a.py": "x" * 1500, "b.py": "x" * (1500 + over)}),
        ("MAX_FOLDER_DEPTH", lambda over: {"a/" * (30 + over) + "nim.py": "x"}),
    ],
)
def test_exactly_a_limit_is_within_it_however_it_is_packed(tmp_path, monkeypatch, form, limit, files):
    monkeypatch.setattr(limits, limit, 3000 if limit == "MAX_BYTES" else 30)

    def read(over):
        if form == "folder":
            return read_files(write(tmp_path, files(over)))
        data = tarred(files(over)) if form == "tar" else zipped(files(over))
        data = zipped({"in.zip": data}) if form == "zip in a zip" else data
        return unpack({"lab.tgz" if form == "tar" else "lab.zip": data})

    assert len(unpack(read(0))) == len(files(0))
    with pytest.raises(NotGradable, match="over the limit"):
        read(1)


def test_a_tar_of_exactly_the_limits(monkeypatch):
    data = tarred({f"{number}.py": "x" for number in range(40)}, "")
    monkeypatch.setattr(limits, "MAX_TAR_BYTES", len(data))
    monkeypatch.setattr(limits, "MAX_ENTRIES", 40)
    assert len(unpack({"a.tar": data})) == 40
