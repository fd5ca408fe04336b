"""The students' kalah.py, loaded without leaving its bare name for other tests to find."""

import sys
from pathlib import Path
from types import ModuleType
from unittest import mock

PATH = Path(__file__).parents[2] / "student_template" / "kalah" / "kalah.py"


def load():
    module = ModuleType("kalah")
    with mock.patch.dict(sys.modules, kalah=module):
        exec(compile(PATH.read_text(encoding="utf-8"), str(PATH), "exec"), vars(module))
    return module


kalah = load()
