"""Sharing the class among markers, from a line for each: ``Ada``, ``Ada: 40`` or ``Ada: Lab 1, Lab 2``."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from grader.gradebooks.spreadsheet import heading, tidy
from grader.intake.names import listed


def by_count(lines: str, students: Sequence[str]) -> dict[str, str]:
    """The marker of each student. Markers without a count share the rest equally."""
    markers = _markers(lines)
    if wrong := [count for count in markers.values() if count and not (count.isdecimal() and len(count) < 9)]:
        raise ValueError(f"{wrong[0]!r} is not a count of students.")
    counted = [
        name for name, count in markers.items() if count for _ in range(min(int(count), len(students) + 1))
    ]
    if len(counted) > len(students):
        raise ValueError(f"The counts add up to more than the {len(students):,} students.")
    others = cycle([name for name, count in markers.items() if not count] or [""])
    rest = sorted(next(others) for _ in students[len(counted) :])
    return dict(zip(students, (*counted, *rest), strict=True))


def by_section(lines: str, students: Sequence[str], sections: Mapping[str, str]) -> dict[str, str]:
    known = {heading(section): section for section in sections.values()}
    if not known:
        raise ValueError("The batch's roster has no Section column, so share by count.")
    owners: dict[str, str] = {}
    for name, typed in _markers(lines).items():
        # A section's own name may hold a comma.
        for section in [typed] if heading(typed) in known else typed.split(","):
            if heading(section) not in known:
                raise ValueError(
                    f"There is no section {section.strip()!r}. There are {listed(known.values(), 20)}."
                )
            if owners.setdefault(heading(section), name) != name:
                raise ValueError(f"{section.strip()!r} is given to two markers.")
    return {student: owners.get(heading(sections.get(student, "")), "") for student in students}


def _markers(lines: str) -> dict[str, str]:
    markers = {}
    for line in filter(str.strip, lines.splitlines()):
        name, _, share = map(tidy, line.partition(":"))
        if not name or name in markers:
            raise ValueError(f"Each line needs a name of its own, which {tidy(line)!r} lacks.")
        markers[name] = share
    return markers
