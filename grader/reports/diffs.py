"""A repair as the few lines of a diff, for any report."""

from collections.abc import Iterator
from decimal import Decimal

from grader.model.result import Edit, Repair, points
from grader.model.text import one_line

MOST_LINES = 30
_MOST_COLUMNS = 200


def repair_title(repair: Repair) -> str:
    gain = f"{points(repair.gain)} point{'' if repair.gain == Decimal(1) else 's'}"
    if repair.kind == "logic":
        return f"One line is worth {gain}"
    return f"Mending {'this slip' if len(repair.slips) == 1 else 'these slips'} is worth {gain}"


def diff_lines(repair: Repair, most: int = MOST_LINES) -> list[tuple[str, str]]:
    """Each line with its style: faint for a place or for context, bad for what goes, good for what comes."""
    lines: list[tuple[str, str]] = []
    for run in _runs(repair.edits):
        lines.append((one_line(str(run[0].location)), "faint"))
        before = [edit.before for edit in run]
        after = [line for edit in run for line in _after(edit)]
        lines += [(f"- {_shown(line)}", "bad") for line in before if line not in after]
        lines += [
            (f"  {_shown(line)}", "faint") if line in before else (f"+ {_shown(line)}", "good")
            for line in after
        ]
    return (
        lines
        if len(lines) <= most + 1
        else [*lines[:most], (f"... and {len(lines) - most} more lines", "faint")]
    )


def _runs(edits: tuple[Edit, ...]) -> Iterator[list[Edit]]:
    """Edits of neighbouring lines are shown together."""
    run: list[Edit] = []
    for edit in edits:
        if run and (edit.file, edit.cell, edit.line - 1) != (run[-1].file, run[-1].cell, run[-1].line):
            yield run
            run = []
        run.append(edit)
    yield from [run] if run else ()


def _after(edit: Edit) -> list[str]:
    return [edit.before] if edit.after is None else edit.after.split("\n") if edit.after else []


def _shown(line: str) -> str:
    """Where the slip is a tab or an odd space, it must be seen."""
    visible = (c if c.isprintable() else ascii(c)[1:-1] for c in line[: _MOST_COLUMNS + 1])
    return one_line("".join(visible), _MOST_COLUMNS)
