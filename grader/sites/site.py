"""What the grader needs to know about a course site."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.model.submission import Outline
from grader.sites.downloads.items import Item
from grader.sites.downloads.student_uploads import SiteMatch
from grader.sites.feedback.route import FeedbackRoute
from grader.sites.gradebooks.gradebook import GradebookFormat


@dataclass(frozen=True)
class Site:
    title: str
    read_download: Callable[[Sequence[Item], Outline], SiteMatch]
    """Takes a folder's items, and says whose each is. It passes over any that is not named the site's way."""
    why_left_out: str = ""
    """Why an item was passed over, if the reason is not its name."""
    has_loose_names: bool = False
    """Whether another site's names, or a student's own, can pass for those in its download."""
    has_private_ids: bool = False
    """Whether the ids in its download mean nothing anywhere else."""
    has_last_attempt_only: bool = False
    """Whether its download holds each student's last attempt and nothing of those before it."""
    gradebook: GradebookFormat | None = None
    feedback: FeedbackRoute | None = None
    """``grader export`` offers the sites that have both a gradebook and a route for feedback."""
