"""The students' folder. It is itself a valid submission."""

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric
from grader.assignment.sources import texts
from grader.grading.planning import sources_of
from grader.intake.names import is_debris
from grader.model.plan import Plan
from grader.model.result import points
from grader.model.text import listing
from grader.selfcheck.python_versions import oldest_python

README = "README.md"
_NOTEBOOK = (
    "Each file to write is one cell of `{}.ipynb`. Save the notebook before you check it or hand it in."
)


def handout_files(
    rubric: Rubric, plan: Plan, solution: bool = False, notebook: bool = False, python: str | None = None
) -> dict[str, bytes]:
    """Everything in the template's folders, with the skeleton as files, as a notebook, or filled in."""
    found = {
        path.relative_to(folder).as_posix(): path
        for folder in rubric.templates
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    skeletons, sources = rubric.data["files"], sources_of(rubric)
    files = {
        name: path.read_bytes()
        for name, path in found.items()
        if name not in skeletons and not is_debris(name)
    }
    files |= {name: path.read_bytes() for name, path in sources.data.items()}
    readme = (
        (read_text(found[README]).rstrip() if README in found else f"# {plan.title}") + "\n\n" + _points(plan)
    )
    if plan.withdrawn:
        readme += f"\nThis course leaves out {listing([*plan.withdrawn], ' and ')}, so skip that part.\n"
    # Until staff say where the work will be graded, only the oldest version is safe to promise.
    graded = (
        f"is graded with Python {python}" if python else f"must run on Python {oldest_python(rubric, plan)}"
    )
    readme += f"\nYour work {graded}. Use nothing that only a later version has.\n"
    if notebook:
        heading, _, rest = readme.partition("\n")
        readme = f"{heading}\n\n{_NOTEBOOK.format(plan.name)}\n{rest}"
    written = {README: readme, **texts(sources.given)}
    written |= {file: text for file, text in plan.given.items() if file in written}
    if notebook:
        from grader.selfcheck.notebook import skeleton_notebook

        written[f"{plan.name}.ipynb"] = skeleton_notebook(plan, readme, solution)
    else:
        written.update(plan.reference if solution else plan.outline.skeleton)
    return files | {name: text.encode() for name, text in written.items()}


def _points(plan: Plan) -> str:
    """Written from the rubric, so that it stays true when an instructor changes the points."""
    lines = ["## Points", "", "| Part | Check | Points |", "|---|---|---|"]
    for check in filter(lambda check: check.counted, plan.checks):
        title = check.title.replace("|", "\\|") + (" (hidden)" if check.hidden else "")
        worth = points(check.points) + (" extra" if check.extra else "")
        lines.append(f"| {check.part} | {title} | {worth} |")
    for criterion in plan.manual:
        title = criterion.title.replace("|", "\\|")
        lines.append(f"| marked by hand | {title} | {points(criterion.max_score)} |")
    lines.append(f"| | Total | {points(plan.total_points)} |")
    if plan.extra_credit:
        lines.append(f"| | Extra credit, on top of that | {points(plan.extra_credit)} |")
    return "\n".join([*lines, ""])
