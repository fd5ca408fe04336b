"""Closing a folder where the file system has no ACLs. Each holder stands for one sandbox server."""

import stat
import subprocess
import sys

import pytest

HOLDER = """
import contextlib, errno, os, pathlib, sys
from grader.sandbox.linux import acl

def unsupported(*arguments):
    raise OSError(errno.EOPNOTSUPP, "no ACLs")

os.setxattr = unsupported
with contextlib.ExitStack() as undo:
    acl.close_to(61042, sys.argv[1], undo, records=pathlib.Path(sys.argv[1], "records"))
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def hold(tmp_path):
    tmp_path.chmod(0o755)

    def start():
        command = [sys.executable, "-c", HOLDER, tmp_path]
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert holder.stdout.readline()
        return holder

    return start


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_last_to_end_gives_the_permissions_back(tmp_path, hold):
    first, second = hold(), hold()
    first.communicate()
    assert mode(tmp_path) == 0o750
    second.communicate()
    assert mode(tmp_path) == 0o755


def test_the_next_run_makes_up_for_a_killed_one(tmp_path, hold):
    with hold() as killed:
        killed.kill()
    hold().communicate()
    assert mode(tmp_path) == 0o755


def test_a_mode_set_in_the_meantime_stays(tmp_path, hold):
    holder = hold()
    tmp_path.chmod(0o700)
    holder.communicate()
    assert mode(tmp_path) == 0o700
