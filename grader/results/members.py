"""Telling one member of a group from the whole group."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from grader.model.result import Submitter
from grader.results.enrolment import Enrolment, as_student
from grader.results.folder_layout import feedback_pages
from grader.results.run_record import GroupMember
from grader.sites.gradebooks.people import Person

_APART = " (member)"
"""Ends the id of a member whose id a submission has too. In Gradescope, a group has its first member's."""


def group_members(everybody: Sequence[Submitter]) -> tuple[GroupMember, ...]:
    """Each with an id and a page that nobody else has."""
    taken = {student.id for student in everybody}
    found = []
    for group in everybody:
        for member in group.members:
            id = member.id
            while id in taken:
                id += _APART
            taken.add(id)
            found.append((replace(member, id=id), group.id, member.id))
    if not found:
        return ()
    pages = feedback_pages([*everybody, *(student for student, _, _ in found)])
    return tuple(GroupMember(student, pages[student.id], group, listed) for student, group, listed in found)


def as_individuals(enrolment: Enrolment, members: Iterable[GroupMember]) -> list[tuple[Person, str]]:
    """The enrolment's people, each with their submission's id. The ``members`` have their own instead."""
    own_ids = {(member.group, member.listed_as): member.student.id for member in members}
    groups = {Person(student.name, (student.id,)) for student in enrolment.students if student.members}
    found = []
    for person, owner in enrolment.people:
        id = owner if person in groups else own_ids.get((owner, as_student(person).id), owner)
        found.append((person, id))
    return found
