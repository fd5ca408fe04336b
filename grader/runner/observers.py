"""For each way of comparing, what to look at once a body is ready to be called. Observers never judge."""

import dis
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from traceback import walk_tb
from typing import Any, NamedTuple

from grader.runner.attributes import snapshot
from grader.runner.definitions import code_of
from grader.runner.signals import Undefined
from grader.runner.tracing import OwnAnswers
from grader.runner.work import Work

MOST_ITEMS = 20_000


class Subject(NamedTuple):
    """One case, ready to run."""

    work: Work
    call: Callable[..., Any]
    """Calls the body. A keyword replaces that argument."""
    arguments: Mapping[str, Any]
    settings: Mapping[str, Any]


def value(subject: Subject) -> Any:
    return subject.work.plain(subject.call())


def items(subject: Subject) -> Any:
    """Like a value, but a generator or any other collection is listed."""
    answer = subject.call()
    if isinstance(answer, Iterable) and not isinstance(
        answer, (list, tuple, set, frozenset, dict, str, bytes)
    ):
        answer = list(islice(answer, MOST_ITEMS))
    return subject.work.plain(answer)


def own_answers(subject: Subject) -> Any:
    """Up to two different answers that the judged function gives while the body runs."""
    watch = OwnAnswers(code_of(subject.work, subject.settings["function"]), subject.work.plain)
    with watch:
        subject.call()
    return watch.answers


def printed(subject: Subject) -> Any:
    """What a program printed, without its prompts and with them."""
    text = subject.call()
    if not isinstance(text, str):
        raise TypeError("Prints() compares text, so the body must return some")
    return [str(text), getattr(text, "with_prompts", str(text))]


def exception(subject: Subject) -> Any:
    try:
        answer = subject.call()
    except (Undefined, MemoryError, RecursionError):
        raise  # these are never a refusal that the student meant
    except Exception as error:
        if isinstance(error, NotImplementedError) and not _was_a_choice(error):
            raise
        return {"raised": [kind.__name__[:100] for kind in type(error).__mro__[:20]]}
    return {"returned": subject.work.plain(answer)}


def _was_a_choice(error: Exception) -> bool:
    """Whether the function that raised it can also return. One that is not written yet cannot."""
    *_, (frame, _line) = walk_tb(error.__traceback__)
    return any(step.opname in ("RETURN_VALUE", "RETURN_CONST") for step in dis.get_instructions(frame.f_code))


def changes(subject: Subject) -> Any:
    """Each argument that the call changed, with its value afterwards."""
    before = {name: snapshot(held, 12) for name, held in subject.arguments.items()}
    subject.call()
    after = subject.arguments.items()
    return [[name, subject.work.plain(held)] for name, held in after if snapshot(held, 12) != before[name]]
