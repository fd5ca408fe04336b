import shutil

import pytest

from tests.batch.classes import NO_MINIMAX, RIGHT
from tests.batch.course import Course
from tests.sites.layouts import write_folder

ROSTER = """id,name,group
1,Ada Quill,
2,Basil Fern,
3,Cleo Marzipan,
4,Dario Thimble,
41,Nell Buttonhole,Team Acorn
42,Otto Cobblestone,Team Acorn
"""
WORK = {
    "quillada_1_10_": RIGHT,
    "fernbasil_2_20_": NO_MINIMAX,
    "marzipancleo_LATE_3_30_": RIGHT,
    "teamacorn_LATE_7_70_": NO_MINIMAX,
}


@pytest.fixture(scope="session")
def small_class(tmp_path_factory):
    course = Course(write_folder(tmp_path_factory.mktemp("small"), {"roster.csv": ROSTER}), repairs=False)
    for who, files in WORK.items():
        course.hand_in(who, files)
    course.run(roster=course.home / "roster.csv")
    return course.home


@pytest.fixture
def course(small_class, tmp_path):
    """Ada and Cleo have 100, and Basil and Team Acorn 70. Cleo and the team are late. Dario is missing."""
    return Course(shutil.copytree(small_class, tmp_path / "copy"), repairs=False)
