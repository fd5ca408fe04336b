import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from grader.platforms.bundle import write_bundle
from tests.selfcheck.course import oldest_python, run, write_course


@pytest.fixture(scope="session")
def rubric(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="session")
def bundle(rubric, tmp_path_factory):
    """The folder of the small assignment's bundle for a platform."""

    @functools.cache
    def written(platform):
        folder = tmp_path_factory.mktemp(platform)
        write_bundle(rubric, platform, folder)
        return folder

    return written


@pytest.fixture
def root():
    """Any user can enter it, as on a platform, so only the bundle's own locks keep student code out."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def on_platform(root):
    """Runs a command under the scratch root, where Python is 3.10 with nothing installed."""
    programs = root / "bin"
    programs.mkdir()
    python = f'exec "{oldest_python()}" -S "$@"'
    for name, script in {
        "python3": python,
        "python": python,
        "apt-get": f'echo "$@" >> "{root}/apt"',
    }.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    return functools.partial(run, GRADER_ROOT=root, PATH=f"{programs}{os.pathsep}{os.environ['PATH']}")
