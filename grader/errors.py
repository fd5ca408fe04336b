"""The failures that reach a user as one clear line. The command line gives each its exit status."""


class UsageError(Exception):
    """The user asked for something impossible: no such path, assignment or column. Exit status 2."""


class RubricError(UsageError):
    """A rubric, or the reference behind it, is faulty. Never scored against a student. Exit status 2."""


class GraderError(Exception):
    """The grader itself failed, or the machine under it did (a full disk, say). Exit status 3."""


class NotGradable(Exception):
    """A submission holds no readable work. The message is the cause, worded for the student."""
