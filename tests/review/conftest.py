import shutil

import pytest

from tests.batch.classes import NO_MINIMAX, RIGHT
from tests.batch.course import STYLE, Course
from tests.review.markers import HOSTILE, NO_DRAW, ONE_ROW, SLIP, desk_process
from tests.sites.layouts import write_folder

ROSTER = f"""id,name,section
1,Ada Quill,Lab 1
2,Basil Fern,Lab 1
3,Cleo Marzipan,Lab 2
4,Dario Thimble,Lab 2
5,Edie {HOSTILE},Lab 2
6,Milo Gingersnap,Lab 1
"""
WORK = {
    "quillada_LATE_1_10_": RIGHT,
    "fernbasil_2_20_": RIGHT | {"nim.py": ONE_ROW + f"# {HOSTILE}</textarea>\n"},
    "marzipancleo_3_30_": RIGHT | {"nim.py": ONE_ROW, "nim_v2.py": RIGHT["nim.py"]},
    "thimbledario_4_40_": RIGHT | {"nim.py": RIGHT["nim.py"].replace(*SLIP)},
    "edie_5_50_": {"link.html": "<p>It is on my site</p>"},
}


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    course = Course(write_folder(tmp_path_factory.mktemp("desk"), {"roster.csv": ROSTER}))
    for who, files in WORK.items():
        course.hand_in(who, files)
    course.run(roster=course.home / "roster.csv", late_penalty=10)
    return course.home


@pytest.fixture(scope="session")
def graded_for_style(graded_once, tmp_path_factory):
    course = Course(shutil.copytree(graded_once, tmp_path_factory.mktemp("style") / "copy"))
    course.run(STYLE, late_penalty=10)
    return course.home


@pytest.fixture(scope="session")
def graded_with_more(graded_once, tmp_path_factory):
    course = Course(shutil.copytree(graded_once, tmp_path_factory.mktemp("more") / "copy"))
    course.hand_in("oddsockfenwick_7_70_", RIGHT | {"nim.py": ONE_ROW.replace(*NO_DRAW)})
    course.hand_in("larkspurhugo_8_80_", RIGHT | {"nim.py": ONE_ROW.replace(*SLIP)})
    course.hand_in("teamacorn_9_90_", NO_MINIMAX)
    roster = ROSTER.replace("section", "section,group") + "7,Fenwick Oddsock\n8,Hugo Larkspur\n"
    roster += "41,Nell Buttonhole,,Team Acorn\n42,Otto Cobblestone,,Team Acorn\n"
    course.run(roster=write_folder(course.home, {"roster.csv": roster}) / "roster.csv", slip_cost=3)
    return course.home


@pytest.fixture
def course(request, tmp_path):
    graded = request.getfixturevalue(getattr(request, "param", "graded_once"))
    return Course(shutil.copytree(graded, tmp_path / "copy"))


@pytest.fixture
def served(course):
    """The process of ``grader review``, and the address that it printed."""
    with desk_process(course.out) as started:
        yield started


@pytest.fixture
def page(browser, served):
    """The test fails if the page has an error, breaks its policy, or asks for anything but the desk."""
    page, address, trouble = browser.new_page(), served[1], []
    page.on("console", lambda message: "Failed to load" in message.text or trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert not trouble
