"""The architecture page's two rules, checked against the imports."""

import ast
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STAGES = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
FRONTS = {"api", "cli"}


def imports(stage):
    for path in (ROOT / "grader" / stage).rglob("*.py"):
        if "starter" not in path.parts:
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield node.module


def test_the_page_lists_every_stage():
    assert sorted(STAGES) == sorted(path.parent.name for path in (ROOT / "grader").glob("*/__init__.py"))


@pytest.mark.parametrize("stage", [stage for stage in STAGES if stage not in FRONTS])
def test_a_stage_imports_only_those_before_it(stage):
    used = {name.split(".")[1] for name in imports(stage) if name.startswith("grader.")}
    assert used <= {"errors", *STAGES[: STAGES.index(stage) + 1]}


@pytest.mark.parametrize("stage", ["model", "child", "checks"])
def test_the_core_needs_only_the_standard_library(stage):
    assert {name.partition(".")[0] for name in imports(stage)} <= {"grader", *sys.stdlib_module_names}
