"""A sentence about a whole result. Code goes by its kind, so that the wording is free to change."""

from enum import Enum


class NoteKind(str, Enum):
    FILES = "files"
    """What was done with the files that were handed in."""
    UPLOAD = "upload"
    """It is not certain that the right files were graded, or when they came."""
    OTHER_ASSIGNMENT = "other_assignment"
    NOTHING_HANDED_IN = "nothing_handed_in"
    NOT_GRADABLE = "not_gradable"
    GRADER_ERROR = "grader_error"
    SKIPPED_LINE = "skipped_line"
    OWN_NAME = "own_name"
    """The student named something otherwise than the handout, at no cost."""
    LOST_POINTS = "lost_points"
    """Points may have been lost through no fault of the student's."""
    GRADING_STOPPED = "grading_stopped"
    SEARCH_STOPPED = "search_stopped"
    MARKED_BY_HAND = "marked_by_hand"
    """This score leaves out what staff mark by hand."""
    NOT_MARKED_YET = "not_marked_yet"
    DECISION = "decision"
    """A decision of the staff's needs another look."""
    OTHER = "other"


class Note(str):
    """It is its own text, so every report and program can print it as it is."""

    kind: NoteKind

    def __new__(cls, kind: NoteKind, text: str) -> "Note":
        note = super().__new__(cls, text)
        note.kind = kind
        return note

    def __getnewargs__(self) -> tuple[NoteKind, str]:  # type: ignore[override]
        """For pickle and copy."""
        return self.kind, str(self)
