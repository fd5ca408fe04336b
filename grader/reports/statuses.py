"""A result's status in words: a label for staff, and a sentence for the student."""

from grader.model.result import Status

STATUS_LABELS = {
    Status.GRADED: "graded",
    Status.NEEDS_REVIEW: "needs review",
    Status.NOT_GRADABLE: "not gradable",
    Status.GRADER_ERROR: "grader error",
    Status.EXCUSED: "excused",
}

STATUS_SENTENCES = {
    Status.NEEDS_REVIEW: "This score is provisional: course staff need to review the submission.",
    Status.NOT_GRADABLE: "No work could be read from this submission.",
    Status.GRADER_ERROR: "The grader failed, so there is no score. This is not a fault in your work. "
    "Please tell the course staff.",
    Status.EXCUSED: "You are excused from this assignment.",
}
