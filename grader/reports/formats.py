"""The formats that a result can be written in. A new one needs a module and a line in ``FORMATS``."""

from collections.abc import Callable
from importlib import import_module

from grader.errors import UsageError
from grader.model.result import Result
from grader.model.submission import Submission

# Named, not imported: a run pays for its own format only, and a platform bundle has no Jinja.
FORMATS = {
    "text": "grader.reports.text:render_text",
    "json": "grader.model.result_json:to_json",
    "html": "grader.reports.student_page:render_student_page",
    "gradescope": "grader.reports.gradescope:render_gradescope",
    "prairielearn": "grader.reports.prairielearn:render_prairielearn",
    "classroom50": "grader.reports.classroom50:render_classroom50",
    "autolab": "grader.reports.autolab:render_autolab",
    "junit": "grader.reports.junit:render_junit",
    "github": "grader.reports.github:render_github",
}
_SHOW_CODE = {"html"}


def render(format: str, result: Result, submission: Submission | None = None) -> str:
    """Raises ``GraderError`` for a fault of ours where the platform would read any report as a score."""
    if format not in FORMATS:
        raise UsageError(f"no format named {format!r}. Choose from {', '.join(FORMATS)}.")
    module, name = FORMATS[format].split(":")
    renderer: Callable[..., str] = getattr(import_module(module), name)
    return renderer(result, submission) if format in _SHOW_CODE else renderer(result)
