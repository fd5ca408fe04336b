import resource
import stat
from contextlib import contextmanager

import pytest

from grader.errors import GraderError
from grader.safe_writes import save_file, save_folder


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_leaves_every_old_file_whole(tmp_path):
    old = {"a": b"old", "b": b"older"}
    save_folder(old, tmp_path)
    with pytest.raises(GraderError, match="is full"), room_for(100):
        save_file(tmp_path / "a", bytes(101))
    with pytest.raises(GraderError, match="is full"), room_for(100):
        save_folder({"a": b"fits", "b": bytes(101)}, tmp_path, force=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == old


def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    (tmp_path / "report").touch(0o600)
    (tmp_path / "link").symlink_to("report")
    save_file(tmp_path / "link", b"new")
    assert (tmp_path / "report").read_bytes() == b"new"
    assert stat.S_IMODE((tmp_path / "report").stat().st_mode) == 0o600
