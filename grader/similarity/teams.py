"""Who was meant to work together, so that their likeness is no sign of copying."""

from collections import Counter
from collections.abc import Sequence

from grader.model.result import Submitter
from grader.results.enrolment import enrol
from grader.sites.gradebooks.people import Person, group_key

LARGEST_TEAM = 6
"""A roster's "Group" can also be a lab or a tutorial, whose students each work alone."""


def teams_of(students: Sequence[Submitter], roster: Sequence[Person]) -> dict[str, str]:
    """By the submission's id, whether it came under the team's name or under a member's."""
    sizes = Counter(group_key(person.group) for person in roster)
    groups = {
        owner: group_key(person.group) for person, owner in enrol(students, roster).people if person.group
    }
    return {owner: group for owner, group in groups.items() if sizes[group] <= LARGEST_TEAM}
