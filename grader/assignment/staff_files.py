"""Keeping a command from writing over the files that an assignment is made from."""

from collections.abc import Iterable
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.errors import UsageError


def refuse_to_write_over(rubric: Rubric, outputs: Iterable[Path]) -> None:
    """A new file in its folders is refused too, since the next handout or plan would take it in."""
    inputs = [*(document.path for document in rubric.documents), *rubric.references, *rubric.templates]
    for output in outputs:
        real = output.resolve()
        for place in filter(Path.exists, (real, *real.parents)):
            if taken := next(filter(place.samefile, inputs), None):
                raise UsageError(
                    f"--out would write to {taken}, which the assignment is made from. Name another place."
                )
