"""Taking Canvas's file names apart, where a number may belong to the name before it or the file after it.

``team_1_4021_88301_nim.py`` is from the group Team_1, and ``quillada_4021_88301_1_nim.py`` holds 1_nim.py.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

ANONYMOUS = "anon"
"""What stands for everybody's name under anonymous grading."""

_FILE = r"(?:(?P<number>\d{1,20})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_AFTER_NAME = rf"(?P<late>_LATE|_late)?_(?P<id>\d+)_{_FILE}"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_|late_)?(?P<name>{ANONYMOUS})_(?P<id>[A-Za-z0-9]+)_{_FILE}")
_NAMED = re.compile(rf"(?P<name>.*?){_AFTER_NAME}")
# Canvas takes the underscores from round a number inside a name, so only a last one keeps its own.
_NUMBERED = re.compile(rf"(?P<name>.*?_\d+){_AFTER_NAME}")
_MOST_DIGITS_OF_A_GROUP = 3


@dataclass(frozen=True)
class CanvasName:
    name: str
    late: bool
    user: str
    attachment: str
    """The file's id. Empty for a typed answer or a link."""
    file: str


@dataclass(frozen=True)
class _Ambiguous:
    entry: str
    plain: CanvasName
    numbered: CanvasName
    """The reading in which the first number ends a group's name."""


def split_names(entries: Iterable[str]) -> dict[str, CanvasName]:
    """Each of these that is named Canvas's way, in the reading that fits the rest of the download."""
    found = {}
    by_start = defaultdict(list)
    for entry in entries:
        plain = _read(_ANONYMOUS, entry) or _read(_NAMED, entry)
        numbered = _read(_NUMBERED, entry)
        if plain and numbered and plain.name != ANONYMOUS and numbered.name == f"{plain.name}_{plain.user}":
            by_start[numbered.name].append(_Ambiguous(entry, plain, numbered))
        elif plain:
            found[entry] = plain

    students = {f"{each.name}_{each.user}" for each in found.values()}
    groups = {each.name for each in found.values()}
    third_numbers = Counter(each.numbered.attachment for files in by_start.values() for each in files)
    undecided = []
    for start, files in by_start.items():
        # One student's files share the user's id, and no two files share their own.
        is_group = start in groups or len({each.plain.attachment for each in files}) < len(files)
        is_student = (
            start in students
            or len({each.numbered.user for each in files}) > 1
            or any(third_numbers[each.numbered.attachment] > 1 for each in files if each.numbered.attachment)
        )
        if is_group == is_student:
            undecided += files
        else:
            found |= {each.entry: each.numbered if is_group else each.plain for each in files}
    usual = _usual_digits([each for each in found.values() if each.attachment and each.name != ANONYMOUS])
    return found | {each.entry: _likelier(each, usual) for each in undecided}


def _read(pattern: re.Pattern[str], entry: str) -> CanvasName | None:
    if match := pattern.fullmatch(entry):
        file = match["file"] or match["typed"]
        return CanvasName(match["name"], bool(match["late"]), match["id"], match["number"] or "", file)
    return None


def _usual_digits(names: Sequence[CanvasName]) -> tuple[float, float] | None:
    """How long this site's ids of users and of files are."""
    if not names:
        return None
    return median(len(each.user) for each in names), median(len(each.attachment) for each in names)


def _likelier(file: _Ambiguous, usual: tuple[float, float] | None) -> CanvasName:
    """The reading whose ids are as long as everybody else's. Failing that, a group's number is short."""

    def oddness(name: CanvasName) -> float:
        lengths = zip((name.user, name.attachment), usual or (), strict=False)
        return sum(abs(len(number) - digits) for number, digits in lengths if number)

    first, third = file.plain.user, file.numbered.attachment or file.numbered.user
    if len(first) <= _MOST_DIGITS_OF_A_GROUP and len(first) < len(third):
        return min(file.numbered, file.plain, key=oddness)
    return min(file.plain, file.numbered, key=oddness)
