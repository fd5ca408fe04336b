from functools import cache

import pytest

from grader.batch import run
from grader.grading.planning import load_plan


@cache
def _plan(name, seed):
    return load_plan(name, seed)


@pytest.fixture(autouse=True)
def _compile_each_shipped_plan_once(monkeypatch):
    compile_plan = run.compile_plan
    monkeypatch.setattr(
        run,
        "compile_plan",
        lambda rubric, seed: _plan(rubric.name, seed) if rubric.name == "nim" else compile_plan(rubric, seed),
    )
