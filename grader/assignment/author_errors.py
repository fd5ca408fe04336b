"""Finding an author's errors while the plan is made, and saying where they are.

One that went unnoticed would first show on a student's work, and be taken for theirs.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from grader.assignment.definitions import Case
from grader.assignment.importing import describe, places_of
from grader.assignment.reference import Reference
from grader.assignment.spelling import nearest, suggestion
from grader.compare.base import Unusable
from grader.errors import RubricError
from grader.model.module_names import is_script
from grader.model.text import one_line
from grader.runner.signals import Blocked, Fault, Overrun, Skipped, Undefined
from grader.runner.transport import CannotTravel

_CASE_FIELDS = ("about", "accept", "expected", "made", "one_of", "shown")


@contextmanager
def blaming(id: str, reference: Reference, fault: Callable[[str], RubricError]) -> Iterator[None]:
    """What goes wrong in the block becomes a RubricError that names the check, and if it can the line."""
    try:
        yield
    except Fault as error:
        raise fault(f"the reference fails this check: it {error}") from None
    except Overrun as error:
        frame, line = error.stack[-1]
        place = f"{frame.f_code.co_filename}, line {line}"
        raise fault(f"the reference uses up move_seconds on a case, and is still at {place}.") from None
    except Unusable as error:
        raise fault(f"the reference {error}") from None
    except Skipped:
        raise fault("the reference is excused from a case, so that case needs accept.") from None
    except Blocked as error:
        raise fault(f"the reference {error.why}") from None
    except CannotTravel as error:
        raise fault(f"a case holds what cannot be sent to a student's process: {error}.") from None
    except RubricError:
        raise
    except Exception as error:
        problem = describe(error)
        if isinstance(error, Undefined):
            problem = f"{error.name!r} is not under [files]. {suggestion(error.name, reference.work.wanted)}"
            if is_script(error.name):
                problem = f"{error.name!r} is not among the rubric's programs."
        if places := places_of(error, reference.paths):
            raise RubricError(one_line(f"{places[-1]}: in the check {id}, {problem}", 600)) from error
        raise fault(problem) from error


def check_case(case: Case, used: Collection[str], domain_fields: Collection[str], where: str) -> None:
    """``used`` are the fields that the body or its shown call takes."""
    known = [*_CASE_FIELDS, *domain_fields]
    for field in case.keys() - {*used, *known}:
        if near := nearest(str(field), known, 0.8):
            raise RubricError(f"{where} gives the unknown field {field!r}. Did you mean {near!r}?")
    if "accept" in case and (not isinstance(case["accept"], (list, tuple)) or not case["accept"]):
        raise RubricError(f"{where}: accept must be a list of one or more, not {case['accept']!r:.80}.")
    for field in case.keys() & ({"about", "expected", "one_of", "shown"} - {*used}):
        if not isinstance(case[field], str):
            raise RubricError(f"{where}: {field} must be text, not {case[field]!r:.80}.")
