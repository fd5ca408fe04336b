"""The skeleton as one Jupyter notebook."""

import ast
import re
from collections.abc import Collection
from typing import Any

import nbformat

from grader.errors import UsageError
from grader.intake.scan import scan
from grader.model.module_names import top_name
from grader.model.plan import Plan


def skeleton_notebook(plan: Plan, handout: str, solution: bool = False) -> str:
    """The text of an .ipynb file: the handout, then one code cell for each file that the student fills in."""
    files = plan.reference if solution else plan.outline.skeleton
    if package := next((top_name(file) for file in files if "/" in file), None):
        raise UsageError(f"Students write the package {package}, which cannot be handed out as a notebook.")
    names = [name for name in files if name.endswith(".py") and name not in plan.outline.given]
    modules = {name.removesuffix(".py"): files[name] for name in names}
    # Start from the order in which the assignment asks for things.
    asked = [wanted.file.removesuffix(".py") for wanted in plan.outline.wanted]
    order = _imported_first([name for name in [*asked, *sorted(modules)] if name in modules], modules)
    library: Any = nbformat  # Its functions have no annotations.
    # Fixed ids, in place of nbformat's random ones, make the same handout each time.
    cells = [library.v4.new_markdown_cell(handout.strip("\n"), id="handout")]
    cells += [
        library.v4.new_code_cell(_without_imports(modules[name], modules).strip("\n"), id=f"code-{number}")
        for number, name in enumerate(order, 1)
    ]
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = library.v4.new_notebook(cells=cells, metadata=metadata)
    library.validate(notebook)
    return f"{library.writes(notebook)}\n"


def _imported_first(names: list[str], modules: dict[str, str]) -> list[str]:
    order: list[str] = []
    seen = set()

    def visit(name: str) -> None:
        if name in modules and name not in seen:
            seen.add(name)
            for item in scan(modules[name]).imports:
                visit(item.module)
            order.append(name)

    for name in names:
        visit(name)
    return order


def _without_imports(text: str, siblings: Collection[str]) -> str:
    """The cells share one namespace, so what a file imported from another is there already."""
    rows: list[str | None] = list(text.split("\n"))
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.module in siblings:
            kept = [f"{name.asname} = {name.name}" for name in node.names if name.asname]
        elif isinstance(node, ast.Import) and any(name.name in siblings for name in node.names):
            kept = [
                f"{name.asname or name.name} = __import__(__name__)"
                if name.name in siblings
                else f"import {ast.unparse(name)}"
                for name in node.names
            ]
        else:
            continue
        line = " " * node.col_offset + ("; ".join(kept) or "pass") if kept or node.col_offset else None
        last = node.end_lineno or node.lineno
        rows[node.lineno - 1 : last] = [line, *[None] * (last - node.lineno)]
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(row for row in rows if row is not None))
