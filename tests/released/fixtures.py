"""What releases wrote, kept as it was: the results folder of 25ef442, and the starter of 7fa3c3b."""

import shutil
from pathlib import Path

RELEASED = Path(__file__).with_name("25ef442")
STARTER = Path(__file__).with_name("7fa3c3b") / "starter"


def copy_released_starter(name, root):
    """As ``grader new NAME`` wrote it then."""
    (root / "rubrics").mkdir()
    shutil.copy(STARTER / "rubrics/noughts.toml", root / "rubrics" / f"{name}.toml")
    for folder in ("reference", "student_template"):
        shutil.copytree(STARTER / folder / "noughts", root / folder / name)
    return root / "rubrics" / f"{name}.toml"
