"""A folder of cloned repositories, read again with the roster's GitHub handles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from grader.model.result import Submitter
from grader.model.submission import Outline
from grader.results.enrolment import as_student
from grader.sites.downloads import plain
from grader.sites.downloads.recognise import by_student
from grader.sites.downloads.repository_names import repository_owners
from grader.sites.downloads.student_uploads import Download
from grader.sites.gradebooks.people import Person, group_key


def with_handles(download: Download, roster: Sequence[Person], outline: Outline) -> Download:
    """Each repository goes under its owner's id on the roster, or else under its own name."""
    handles = Counter(person.github for person in roster if person.github)
    if download.platform != "plain" or not handles:
        return download
    ids = Counter(as_student(person).id for person in roster)
    # A handle on two rows is nobody's, and two namesakes who have no other id must not become one student.
    people = {
        person.github: student
        if ids[(student := as_student(person)).id] == 1
        else Submitter("", student.name)
        for person in roster
        if handles[person.github] == 1
    }
    groups = {group_key(person.group): Submitter("", person.group) for person in roster if person.group}

    items = [piece.item for handin in download.handins for upload in handin.uploads for piece in upload]
    owners = repository_owners(
        dict.fromkeys(map(plain.stem_of, items)),
        lambda handle: people.get(handle) or groups.get(group_key(handle)),
    )
    known = {
        name: replace(owner, id=owner.id or name) if owner else Submitter(name, name)
        for name, owner in owners.items()
    }
    notices = (
        f"The GitHub username {handle} is on {count} rows of the roster, so it matches neither."
        for handle, count in handles.items()
        if count > 1
    )
    return Download(
        "plain", by_student(plain.read(items, outline, known).pieces), (*download.notices, *notices)
    )
