"""An assignment made by ``grader new --from``, and work that is its solution with a few edits."""

import textwrap

import grader
from grader.authoring.from_solution import assignment_from
from tests.authoring.small import write


class Course:
    def __init__(self, root, files, repairs=False):
        self.files = {name: textwrap.dedent(text).lstrip("\n") for name, text in files.items()}
        write(root / "solution", self.files)
        self.root, self.rubric, self.repairs = root, root / "rubrics/hw.toml", repairs
        _, self.advice = assignment_from(root / "solution", "hw", root)

    def __enter__(self):
        self.grader = grader.open_grader(self.rubric, repairs=self.repairs)
        return self

    def __exit__(self, *error):
        self.grader.close()

    def grade(self, file, *edits, text=None):
        text = self.files[file] if text is None else textwrap.dedent(text)
        for old, new in edits:
            assert old in text, old
            text = text.replace(old, new)
        return self.grader.grade_files({file: text.encode()})


def failures(result):
    """The message of each failed check, by the last part of its id."""
    return {check.id.partition(".")[2]: check.message for check in result.checks if not check.passed}
