"""Decisions are about people, and a later download may know the same people by other ids."""

from collections import Counter
from collections.abc import Container, Sequence

from grader.model.result import Submitter
from grader.results.enrolment import as_listed
from grader.results.records import ClassRecords
from grader.sites.gradebooks.people import Person, pair, strangers


def find_new_ids(
    last: ClassRecords,
    students: Sequence[Submitter],
    people: Sequence[tuple[Person, str]],
    member_ids: Container[str],
) -> dict[str, str]:
    """By the id that a student or a group had in the last run, the other one that they have now.

    An absentee's work can come under the site's own number. In Gradescope a group has its first member's id,
    so ids move when a partner joins or leaves.
    """
    handed_in = [graded.student for graded in last.handed_in() if not graded.group]
    groups = [student for student in handed_in if student.members]
    return _of_people(last, handed_in, people, member_ids) | _of_groups(groups, students)


def _of_people(
    last: ClassRecords,
    handed_in: Sequence[Submitter],
    people: Sequence[tuple[Person, str]],
    member_ids: Container[str],
) -> dict[str, str]:
    alone = {student.id: student for student in handed_in if not student.members}
    then = alone | {each.student.id: each.student for each in last.run.absentees}
    listed = {id: as_listed(student) for id, student in then.items()}
    for member in last.run.members:
        listed[member.student.id] = as_listed(Submitter(member.listed_as, member.student.name))
    if listed.keys() <= {id for _, id in people}:
        return {}
    new_ids = {}
    matches = pair(list(listed.values()), [person for person, _ in people])
    for (old, person), places in zip(listed.items(), matches, strict=True):
        if len(places) != 1 or strangers(person, people[places[0]][0]):
            continue
        new = people[places[0]][1]
        # Decisions on work that has left the download wait for it to come back.
        if new != old and (old not in alone or new in member_ids):
            new_ids[old] = new
    return new_ids


def _of_groups(groups: Sequence[Submitter], students: Sequence[Submitter]) -> dict[str, str]:
    """A group goes on as the submission that has most of its members."""
    names = {student.id: student.name for student in students}
    owners = {member.id: student.id for student in students for member in student.members or (student,)}
    new_ids = {}
    for group in groups:
        counts = Counter(owners[member.id] for member in group.members if member.id in owners)
        if names.get(group.id) != group.name and counts and counts[group.id] < max(counts.values()):
            new_ids[group.id] = counts.most_common(1)[0][0]
    return new_ids
