from collections import Counter
from pathlib import Path

import click

from grader.model.text import one_line

_MOST_LISTED = 10  # from one folder inside the reference or the template


@click.command(short_help="Start an assignment of your own.")
@click.argument("name")
@click.option(
    "--from",
    "solution",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Start from the solution in this folder, and from its pytest or unittest files if it has any.",
)
@click.option(
    "--given",
    metavar="PATH",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A file or package in DIR that students do not write, and get as it is. Repeat it for each.",
)
def command(name: str, solution: Path | None, given: tuple[Path, ...]) -> None:
    """Write an assignment under the current folder: from your own solution, or else a complete tic-tac-toe
    to change into your own."""
    if given and solution is None:
        raise click.UsageError("--given names a file in the folder of --from, so it needs that option too.")
    if solution is None:
        from grader.authoring.new import new_assignment

        paths = new_assignment(name, Path())
        advice = [f"Start with {paths[0]}. After each change, run: grader verify {name}"]
    else:
        from grader.authoring.from_solution import assignment_from

        paths, advice = assignment_from(solution, name, Path(), given)
    click.echo("\n".join(one_line(line, 1000) for line in _in_brief(paths)))
    click.echo("\n" + "\n".join(one_line(line, 1000) for line in advice), err=True)


def _in_brief(paths: list[Path]) -> list[str]:
    """A folder of many files, such as a course's test cases, takes one line."""
    counts = Counter(Path(*path.parts[:3]) for path in paths)
    lines = (
        f"{folder} ({counts[folder]} files)" if counts[folder] > _MOST_LISTED else str(path)
        for path in paths
        for folder in [Path(*path.parts[:3])]
    )
    return [*dict.fromkeys(lines)]
