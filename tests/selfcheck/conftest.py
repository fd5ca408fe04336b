import shutil

import pytest

from grader import write_handout
from tests.selfcheck.course import SOLUTION, check, write_course


@pytest.fixture(scope="session")
def rubric(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="session")
def handout(rubric, tmp_path_factory):
    """It has been run once, so its copies start with the compiled engine."""
    folder = tmp_path_factory.mktemp("handout")
    write_handout(rubric, folder)
    check(folder)
    return folder


@pytest.fixture
def work(handout, tmp_path):
    """A handout with the right answers in it."""
    folder = shutil.copytree(handout, tmp_path / "Zoë's lab 1")
    (folder / "sums.py").write_text(SOLUTION)
    return folder
