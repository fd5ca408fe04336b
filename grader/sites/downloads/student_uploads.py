"""What a site's module makes of a download: whose each item is, and from which upload."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.model.result import Submitter
from grader.sites.downloads.items import Item


@dataclass(frozen=True, slots=True)
class UploadedItem:
    """One item of the download that belongs to a student."""

    student: Submitter
    """``submitted`` is the time of this upload."""
    item: Item
    name: str = ""
    """What the student called it. Empty for a folder that the platform made."""
    upload: str = ""
    """A sort key. Items with the same key were handed in together, and a later upload has a greater key."""
    is_work: bool = True
    """False for a receipt, or a file that a later one replaced."""
    note: str = ""
    doubt: str = ""


@dataclass(frozen=True, slots=True)
class StudentUploads:
    """Everything from one student or group, not yet read."""

    student: Submitter
    uploads: tuple[tuple[UploadedItem, ...], ...]
    """The newest first."""

    @property
    def entries(self) -> dict[str, str]:
        """Each piece of work by its name in the download, with what the student called it."""
        return {piece.item.name: piece.name for upload in self.uploads for piece in upload if piece.is_work}


@dataclass(frozen=True)
class SiteMatch:
    """The items of a folder that match one site's way of naming files."""

    pieces: Sequence[UploadedItem]
    own: Sequence[Item] = ()
    """The platform's own files, which belong to no student."""
    notices: Sequence[str] = field(default_factory=tuple)


@dataclass(frozen=True)
class Download:
    platform: str
    """A name in ``table.SITES``, or ``plain``."""
    handins: tuple[StudentUploads, ...]
    notices: tuple[str, ...]
