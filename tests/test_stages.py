"""The architecture page's two rules, checked against the imports."""

import ast
import re
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STAGES = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
FRONTS = {"api", "cli"}


def statements(nodes):
    """At any depth. It is much quicker than ``ast.walk``, since it looks into no expression."""
    for node in nodes:
        yield node
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from statements(getattr(node, field, ()))


@cache
def modules():
    """The import statements of each."""
    return {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): [
            node
            for node in statements(ast.parse(path.read_text(encoding="utf-8")).body)
            if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        for path in (ROOT / "grader").rglob("*.py")
        if "starter" not in path.parts
    }


def imports(stage):
    for name, nodes in modules().items():
        if f"{name}.".startswith(f"grader.{stage.replace('/', '.')}."):
            for node in nodes:
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                else:
                    yield node.module


def test_the_page_lists_every_stage():
    assert sorted(STAGES) == sorted(path.parent.name for path in (ROOT / "grader").glob("*/__init__.py"))


@pytest.mark.parametrize("stage", [stage for stage in STAGES if stage not in FRONTS])
def test_a_stage_imports_only_those_before_it(stage):
    used = {name.split(".")[1] for name in imports(stage) if name.startswith("grader.")}
    assert used <= {"cache", "errors", "privacy", "safe_writes", *STAGES[: STAGES.index(stage) + 1]}


@pytest.mark.parametrize(
    "stage",
    ["model", "source", "runner", "compare", "judge", "games/child", "games/judge", "suites/child", "repair"],
)
def test_what_the_self_check_carries_needs_only_the_standard_library(stage):
    allowed = {"grader", *sys.stdlib_module_names}
    if stage == "suites/child":  # a child imports this only when some checks are pytest tests
        allowed |= {"pytest", "_pytest", "pytest_timeout"}
    assert {name.partition(".")[0] for name in imports(stage)} <= allowed


def test_there_is_no_circle_of_imports_even_inside_functions():
    graph = {name: set() for name in modules()}
    for name, nodes in modules().items():
        for node in (node for node in nodes if isinstance(node, ast.ImportFrom)):
            for alias in node.names:
                graph[name].add(inner if (inner := f"{node.module}.{alias.name}") in graph else node.module)
    assert set(TopologicalSorter(graph).static_order()) >= graph.keys()
