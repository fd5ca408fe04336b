"""The download beside the roster: who is who, who is in which group, and who handed in nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.model.result import Submitter
from grader.sites.gradebooks.people import Person, group_key, pair, person_of

_APART = " (roster)"
"""Ends the id of an absentee whose number some submission has too, such as a Moodle team's."""


@dataclass(frozen=True)
class Enrolment:
    students: tuple[Submitter, ...]
    """In the order given, with what the roster adds."""
    people: tuple[tuple[Person, str], ...]
    """Everybody, by all that they are known as, each with the id of their submission."""
    missing: tuple[Submitter, ...] = ()
    notices: tuple[str, ...] = ()

    @property
    def sections(self) -> dict[str, str]:
        """By the submission's id."""
        return {owner: person.section for person, owner in self.people if person.section}


def enrol(students: Sequence[Submitter], roster: Sequence[Person]) -> Enrolment:
    groups = defaultdict(list)
    for place, person in enumerate(roster):
        if person.group:
            groups[group_key(person.group)].append(place)
    teams = {
        s.id: groups[key]
        for s in students
        if groups and not s.members and (key := group_key(s.name)) in groups
    }
    singles = [(m, s.id) for s in students if s.id not in teams for m in s.members or (s,)]
    found = pair([as_listed(member) for member, _ in singles], roster)

    accounted = {place for places in (*teams.values(), *found) for place in places}
    people = [(roster[place], owner) for owner, places in teams.items() for place in places]
    people += ((Person(s.name, (s.id,)), s.id) for s in students if s.id in teams)
    known: dict[str, Person] = {}
    notices = []
    for (member, owner), places in zip(singles, found, strict=True):
        person = as_listed(member)
        if len(places) == 1:
            person = known[member.id] = _merged(person, roster[places[0]])
        elif places:
            choices = " or ".join(str(roster[place]) for place in places[:4])
            notices.append(f"{person} could be {choices} on the roster, so one of those may be missing.")
        elif roster:
            notices.append(f"{person} handed in work, but matches nobody on the roster. It was graded.")
        people.append((person, owner))

    enriched = []
    for student in students:
        if student.id in teams:
            student = replace(
                student, members=tuple(as_student(roster[place]) for place in teams[student.id])
            )
        elif not student.members and (row := known.get(student.id)):
            student = replace(student, name=row.name, username=row.username or None, email=row.email or None)
        enriched.append(student)

    missing = []
    taken = {student.id for student in students}
    for place, person in enumerate(roster):
        if place not in accounted:
            absent = as_student(person)
            while absent.id in taken:
                absent = replace(absent, id=absent.id + _APART)
            taken.add(absent.id)
            missing.append(absent)
            people.append((person, absent.id))
    return Enrolment(tuple(enriched), tuple(people), tuple(missing), tuple(notices))


def as_listed(student: Submitter) -> Person:
    return person_of(replace(student, id=student.id.replace(_APART, "")))


def _merged(downloaded: Person, row: Person) -> Person:
    return Person(
        row.name or downloaded.name,
        (*downloaded.ids, *row.ids),
        downloaded.username or row.username,
        downloaded.email or row.email,
        row.group,
        section=row.section,
        canvas_id=row.canvas_id,
    )


def as_student(row: Person) -> Submitter:
    identity = next(iter(row.ids), row.username or row.email or row.name)
    return Submitter(identity, row.name or identity, username=row.username or None, email=row.email or None)
