"""An automated grader for game-tree assignments.

The names in ``__all__`` are the public interface. Each is imported when first used, since the confined
child and the students' self-check import this package too and must stay small.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grader.api import Assignment, grade, list_assignments, open_grader, write_handout
    from grader.authoring.verify import verify
    from grader.batch.export import export_grades
    from grader.batch.run import grade_batch
    from grader.errors import GraderError, RubricError, UsageError
    from grader.model.result import CheckResult, Result, Status, Verdict
    from grader.model.result_json import to_json
    from grader.platforms.bundle import write_bundle
    from grader.reports.formats import render

__version__ = "0.1.0"

# In a bundle. Python compiles each module of a zip twice in a row, the first time only to learn its path.
if hasattr(__spec__.loader, "archive") and hasattr(_zips := sys.modules["zipimport"], "_compile_source"):
    from functools import lru_cache

    vars(_zips)["_compile_source"] = lru_cache(maxsize=1)(_zips._compile_source)

__all__ = [
    "Assignment",
    "CheckResult",
    "GraderError",
    "Result",
    "RubricError",
    "Status",
    "UsageError",
    "Verdict",
    "export_grades",
    "grade",
    "grade_batch",
    "list_assignments",
    "open_grader",
    "render",
    "to_json",
    "verify",
    "write_bundle",
    "write_handout",
]

# Searched in order, so the cheapest to import come first.
_MODULES = (
    *("errors", "api", "model.result", "model.result_json", "reports.formats"),
    *("batch.run", "batch.export", "authoring.verify", "platforms.bundle"),
)


def __getattr__(name: str) -> object:
    from importlib import import_module

    for module in _MODULES if name in __all__ else ():
        if name in (names := vars(import_module(f"grader.{module}"))):
            return names[name]
    raise AttributeError(f"module 'grader' has no attribute {name!r}")
