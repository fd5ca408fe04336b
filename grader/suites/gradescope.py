"""What the decorators of gradescope-utils mean for a check, so that a course can move its suite unchanged."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass


@dataclass(frozen=True)
class Marks:
    """As ``grader.suites.child.gradescope.marks_of`` finds them on one test."""

    weight: float | None = None
    number: str = ""
    visibility: str = ""
    hide_errors: str = ""
    leaderboard_column: str = ""

    @property
    def is_unseen(self) -> bool:
        """Whether Gradescope would show students nothing of it, at least for now."""
        return self.visibility not in ("", "visible")

    @property
    def is_hidden(self) -> bool:
        """The self-check would show a test whose errors are hidden, and how it failed."""
        return self.is_unseen or bool(self.hide_errors)

    @property
    def place(self) -> tuple[bool, list[tuple[int, str]]]:
        """For sorting: 1.2 is before 1.10, and a test with no number is after both."""
        parts = re.findall(r"([0-9]+)|([^0-9]+)", self.number)
        return not self.number, [(int(digits or 0), others) for digits, others in parts]


def usual_visibility(texts: Iterable[str]) -> str:
    """That of a test with none of its own, from a run_tests.py's ``JSONTestRunner(visibility=...)``."""
    given = []
    for text in texts:
        with suppress(SyntaxError):
            calls = ast.walk(ast.parse(text if "JSONTestRunner" in text else ""))
            given += [
                str(keyword.value.value)
                for call in calls
                if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("JSONTestRunner")
                for keyword in call.keywords
                if keyword.arg == "visibility"
                and isinstance(keyword.value, ast.Constant)
                and keyword.value.value
            ]
    return next((each for each in given if each != "visible"), "")
