"""When much of a class fails alike, the cause may be ours: a limit that is too tight, or the wrong rubric."""

from collections import Counter
from collections.abc import Sequence

from grader.model.note import NoteKind
from grader.model.result import Verdict
from grader.reports.class_figures import pass_rates
from grader.reports.class_row import ClassRow

_LIMITS = {Verdict.TIMEOUT: "time", Verdict.MEMORY: "memory", Verdict.OUTPUT: "output"}
_LARGE_SHARE, _FEWEST = 1 / 4, 3
# Leaving the last part undone is common, so only nearly everybody's doing so means anything.
_NEARLY_ALL, _FEWEST_UNWRITTEN = 0.9, 5


def class_alerts(rows: Sequence[ClassRow]) -> list[str]:
    """What to say before any score. Work that a person has settled with an override raises no alert."""
    rows = [row for row in rows if row.checked]
    unsettled = [row for row in rows if not any(change.kind == "override" for change in row.adjustments)]
    titles = {rate.id: rate.title for rate in pass_rates(rows)}
    return _other_assignment(unsettled, len(rows), titles) + _limits(unsettled, len(rows), titles)


def _other_assignment(rows: Sequence[ClassRow], total: int, titles: dict[str, str]) -> list[str]:
    advice = "Check that this is the right assignment for this download before you upload any score."
    others = sum(any(note.kind is NoteKind.OTHER_ASSIGNMENT for note in row.notes) for row in rows)
    if _is_large(others, total):
        return [f"{others:,} of {total:,} submissions look like the work of another assignment. {advice}"]
    unwritten = Counter(f.check for row in rows for f in row.faults if f.verdict is Verdict.UNWRITTEN)
    return [
        f'{count:,} of {total:,} submissions have no code for "{titles[check]}", so the class may have been '
        f"set another assignment. {advice}"
        for check, count in unwritten.most_common(1)
        if count >= max(_FEWEST_UNWRITTEN, _NEARLY_ALL * total)
    ]


def _limits(rows: Sequence[ClassRow], total: int, titles: dict[str, str]) -> list[str]:
    faults = (fault for row in rows for fault in row.faults if not fault.extra)
    # No limit is too tight for a loop that was proved to be endless.
    hits = [fault for fault in faults if fault.verdict in _LIMITS and not fault.never_ends]
    counts = Counter(fault.check for fault in hits)
    checks = [check for check, count in counts.most_common() if _is_large(count, total)]
    if not checks:
        return []
    worst, more = checks[0], len(checks) - 1
    verdicts = {fault.verdict for fault in hits if fault.check == worst}
    limit = " or ".join(name for verdict, name in _LIMITS.items() if verdict in verdicts)
    others = f", and a large share did on {more} more check{'s' if more > 1 else ''}" if more else ""
    return [
        f'{counts[worst]:,} of {total:,} submissions hit the {limit} limit on "{titles[worst]}" ({worst})'
        f"{others}. The limit may be too tight for the course or for this machine. "
        "Read a few before you upload any score."
    ]


def _is_large(count: int, total: int) -> bool:
    return count >= max(_FEWEST, _LARGE_SHARE * total) or count == total > 1
