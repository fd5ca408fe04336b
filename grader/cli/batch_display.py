"""What ``grader batch``, and the other commands for a whole class, show at the terminal."""

import os
import shlex
import shutil
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from statistics import mean, median
from typing import Any

import click

from grader.batch.summary import BatchSummary, Standing
from grader.cli.options import paint
from grader.judge.criteria import waits_only_for_marks
from grader.model.result import Status, points
from grader.model.text import one_line
from grader.reports.diffs import diff_lines
from grader.reports.statuses import STATUS_LABELS
from grader.results import folder_layout
from grader.sites.gradebooks.people import label
from grader.sites.gradebooks.spreadsheet import read_number

_COLOURS = {Status.GRADER_ERROR: "magenta", Status.NOT_GRADABLE: "red", Status.NEEDS_REVIEW: "yellow"}
_MOST_LISTED, _MOST_SLIPPED = 40, 12
_BANDS = ((100, "100%"), (90, "90-99%"), (75, "75-89%"), (50, "50-74%"), (25, "25-49%"), (0, "0-24%"))
_BAR_WIDTH = 30
_QUIET_SECONDS = 10
# Until this many are done, the time has mostly gone on starting the workers.
_ENOUGH_TO_ESTIMATE = 20


def _number(text: str | Decimal) -> Decimal:
    return read_number(str(text).removesuffix("%"))


NUMBER = click.types.FuncParamType(_number)


class Progress(ExitStack):
    """On standard error: a bar on a terminal, and in a log a line now and then."""

    def __init__(self, label: str = "Grading") -> None:
        super().__init__()
        self._label = label
        self._bar: Any = None
        self._started = self._shown = time.monotonic()
        self._is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"

    def update(self, done: int, total: int) -> None:
        now = time.monotonic()
        if not self._is_terminal:
            if now - self._shown > _QUIET_SECONDS:
                can_tell = _ENOUGH_TO_ESTIMATE <= done < total
                left = _time_left((now - self._started) * (total - done) / done) if can_tell else ""
                click.echo(f"{done:,} of {total:,} done{left}", err=True)
                self._shown = now
        elif self._bar is None:
            full, empty = ("━", " ") if _can_show("━", sys.stderr) else ("#", " ")
            self._bar = self.enter_context(
                click.progressbar(
                    length=total,
                    label=self._label,
                    file=sys.stderr,
                    show_pos=True,
                    width=_BAR_WIDTH,
                    fill_char=_style(full, fg="cyan"),
                    empty_char=empty,
                    bar_template="%(label)s %(bar)s %(info)s",
                )
            )
        elif done == total or now - self._shown > 0.05 or total < 200:
            self._bar.update(done - self._bar.pos)
            self._shown = now


def _time_left(seconds: float) -> str:
    return f", about {seconds:.0f} s left" if seconds < 90 else f", about {seconds / 60:.0f} min left"


def show_summary(summary: BatchSummary, out: Path, seconds: float) -> None:
    total = summary.submissions
    source = "" if summary.platform == "plain" else f" from {summary.platform.title()}"
    click.echo(_style(one_line(summary.title), bold=True))
    work = (
        f"{summary.checked:,} graded and {total - summary.checked:,} unchanged"
        if summary.checked < total
        else "graded"
    )
    click.echo(f"{counted(total, 'submission')}{source}, {work} in {seconds:.1f} s")
    _in_force(summary)
    if summary.alerts:
        click.echo("\n" + _style("Check this first", fg="yellow", bold=True))
        for alert in summary.alerts:
            item(alert)
    _scores(summary)
    if shared := [(f"{students:,}", mistake) for students, mistake in summary.mistakes[:5] if students > 1]:
        heading("Shared mistakes")
        for students, mistake in shared:
            click.echo(f"  {students:>{len(shared[0][0])}} students {one_line(mistake)}")
    _slips(summary)
    _changes(summary)
    heading("Results")
    for name, what in (
        (folder_layout.INDEX, "the class"),
        (folder_layout.FEEDBACK, "a page for each student"),
        (folder_layout.SCORES, "every score"),
    ):
        path = one_line(str(out / name))
        click.echo(f"  {_style(path, fg='cyan')}{' ' * (12 - len(name))}{_style(what, dim=True)}")
    _needs_a_person(summary)
    if not all(standing.status.is_settled for standing in summary.standings):
        click.echo(f"\nTo settle these: grader review {one_line(shlex.quote(str(out)))}")


def _in_force(summary: BatchSummary) -> None:
    heading("In force")
    for line in summary.policy:
        item(line)
    if summary.overrides:
        item(f"Overrides: {', '.join(summary.overrides)}")
    for kind in summary.kept:
        item(f"Used the {kind} kept from an earlier run (--forget {kind} to stop).", dim=True)


def _scores(summary: BatchSummary) -> None:
    scores = [
        s.score for s in summary.standings if s.score is not None and s.status is not Status.NOT_GRADABLE
    ]
    if not scores or not summary.max_score:
        return
    middle, average = points(round(median(scores), 2)), points(round(mean(scores), 1))
    heading("Scores", f"median {middle}, mean {average}, out of {points(summary.max_score)}")
    bands = Counter(
        next(name for floor, name in _BANDS if 100 * s >= floor * summary.max_score) for s in scores
    )
    block = "■" if _can_show("■", sys.stdout) else "#"
    scale = min(2, _BAR_WIDTH / max(bands.values()))
    for _, name in _BANDS:
        bar = _style(block * max(round(bands[name] * scale), 1), fg="cyan") + " " if bands[name] else ""
        click.echo(f"  {name:>6}  {bar}{bands[name]:,}")


def _slips(summary: BatchSummary) -> None:
    slipped = [standing for standing in summary.standings if standing.slips]
    if not slipped:
        return
    cost = summary.slip_cost
    policy = (
        "--slip-cost POINTS limits what a slip costs"
        if cost is None
        else f"each costs at most {points(cost)}"
    )
    heading(f"A slip away ({len(slipped):,})", policy)
    for standing in slipped[:_MOST_SLIPPED]:
        now, mended = (points(score or Decimal(0)) for score in (standing.score, standing.mended_score))
        click.echo(
            f"  {label(standing.student.name, standing.student.id)}  has {now}, and {mended} once mended"
        )
        for repair in standing.slips:
            item(" ".join(repair.slips), indent=4)
            for line, style in diff_lines(repair, most=4):
                click.echo("      " + paint(line, style))
    _the_rest(slipped, _MOST_SLIPPED)


def _changes(summary: BatchSummary) -> None:
    if not summary.changes:
        return
    causes = Counter(change.cause for change in summary.changes).most_common()
    heading(f"Moved since the last run ({len(summary.changes):,})")
    for change in summary.changes[:_MOST_SLIPPED]:
        who = label(change.student.name, change.student.id)
        item(f"{who}  {change.before or 'no score'} to {change.after or 'no score'}: {change.cause}")
    if summary.changes[_MOST_SLIPPED:]:
        totals = "; ".join(f"{number:,} by {cause}" for cause, number in causes)
        item(f"... {folder_layout.CHANGES} has them all: {totals}", dim=True)


def _needs_a_person(summary: BatchSummary) -> None:
    queue = [standing for status in _COLOURS for standing in summary.standings if standing.status is status]
    total = len(queue) + len(summary.missing) + len(summary.notices)
    if not total:
        click.echo("\n" + _style("Nothing needs a person.", fg="green", bold=True))
        return
    heading(f"Needs a person ({total:,})")
    # One line for them all, so that a whole class that is not yet marked hides no other doubt.
    if unmarked := sum(waits_only_for_marks(standing.notes) for standing in queue):
        item(f"{counted(unmarked, 'submission')} with nothing open but marks by hand")
        queue = [standing for standing in queue if not waits_only_for_marks(standing.notes)]
    for standing in queue[:_MOST_LISTED]:
        _standing(standing, summary.max_score)
    _the_rest(queue)
    for student in summary.missing[:_MOST_LISTED]:
        click.echo(f"  {label(student.name, student.id)}  {_style('handed in nothing', fg='red')}")
    _the_rest(summary.missing)
    for notice in summary.notices[:_MOST_LISTED]:
        item(notice)
    _the_rest(summary.notices)


def _standing(standing: Standing, max_score: Decimal) -> None:
    status = _style(STATUS_LABELS[standing.status], fg=_COLOURS[standing.status])
    has_score = standing.status is Status.NEEDS_REVIEW and standing.score is not None
    score = f"  {points(standing.score or Decimal(0))}/{points(max_score)}" if has_score else ""
    click.echo(f"  {label(standing.student.name, standing.student.id)}  {status}{score}")
    for note in standing.notes[:3]:
        item(note, indent=4, dim=True)


def _the_rest(things: Sequence[object], shown: int = _MOST_LISTED) -> None:
    if len(things) > shown:
        item(f"... and {len(things) - shown:,} more, in {folder_layout.INDEX}", dim=True)


def heading(title: str, aside: str = "") -> None:
    click.echo("\n" + _style(title, bold=True) + (f"  {aside}" if aside else ""))


def item(text: str, indent: int = 2, dim: bool = False) -> None:
    """Wrapped on a terminal. In a pipe each item stays on one line, for grep."""
    width = max(shutil.get_terminal_size().columns - 1, 40) if sys.stdout.isatty() else sys.maxsize
    first, later = " " * indent, " " * (indent if dim else indent + 2)
    line = one_line(text, 1000)
    wrapped = textwrap.fill(
        line,
        width,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
    click.echo(_style(wrapped, dim=True) if dim else wrapped)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _style(text: str, **style: Any) -> str:
    """Click itself drops the styles in a pipe."""
    return (
        text if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else click.style(text, **style)
    )


def _can_show(text: str, stream: Any) -> bool:
    return bool(text.encode(stream.encoding or "ascii", "ignore"))
