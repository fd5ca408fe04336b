"""Running the instructor's doctests in place of the student's own, and saying how an example failed."""

import doctest
import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from grader.suites import DOCSTRING_SUFFIX

_TRACEBACK = "Traceback (most recent call last):"
_MOST_EXAMPLES = 25
_MOST_CHARACTERS = 2000

Failure = doctest.DocTestFailure | doctest.UnexpectedException


@contextmanager
def instructors_docstrings(root: str, files: Collection[str], modules: Collection[str]) -> Iterator[None]:
    """For a test that calls ``doctest`` itself, as with ``testmod`` or ``DocTestSuite``."""
    real = doctest.DocTestFinder.find
    names = [file.removesuffix(DOCSTRING_SUFFIX) for file in files if file.endswith(DOCSTRING_SUFFIX)]

    def find(
        finder: Any, obj: Any, name: Any = None, module: Any = None, globs: Any = None, extraglobs: Any = None
    ) -> list[doctest.DocTest]:
        home = obj if isinstance(obj, type(sys)) else sys.modules.get(getattr(obj, "__module__", ""))
        module_name = next((each for each in modules if sys.modules.get(each) is home), None)
        if module_name is None:
            return real(finder, obj, name, module, globs, extraglobs)
        wanted = module_name if obj is home else f"{module_name}.{obj.__qualname__}"
        found = (
            each for each in names if each == wanted or (finder._recurse and each.startswith(f"{wanted}."))
        )
        return [_read(root, each, {**(globs or {}), **(extraglobs or {})}) for each in sorted(found)]

    with patch.object(doctest.DocTestFinder, "find", find):
        yield


def _read(root: str, name: str, names: dict[str, Any]) -> doctest.DocTest:
    path = os.path.join(root, name + DOCSTRING_SUFFIX)
    with open(path, encoding="utf-8") as file:
        test = doctest.DocTestParser().get_doctest(file.read(), {}, name, path, 0)
    exec(test.examples.pop(0).source, test.globs)  # ours, which imports what the others use
    test.globs.update(names)
    return test


def failure_in(error: BaseException | None) -> Failure | None:
    """pytest wraps the failures of a doctest in an exception of its own."""
    if type(error).__name__ == "MultipleDoctestFailures":
        error = getattr(error, "failures", [None])[0]
    return error if isinstance(error, Failure) else None


def failed_example(failure: Failure) -> list[str]:
    """The example, the code that leads up to it, what it should give and what it gave."""
    examples, example = failure.test.examples, failure.example
    earlier = examples[: next(at for at, each in enumerate(examples) if each is example)]
    # An example that raises on purpose would stop the code when it is pasted.
    kept = [each for each in earlier if not each.exc_msg and not each.options.get(doctest.SKIP)]
    code = [line for each in (*kept, example) for line in _as_shown(each.source)]
    got = getattr(failure, "got", "")
    if _TRACEBACK in got:
        got = got.partition(_TRACEBACK)[0] + got.rstrip().rpartition("\n")[2]
    expected = (example.exc_msg or example.want).replace(doctest.BLANKLINE_MARKER, "")
    texts = (example.source, "".join(code[-_MOST_EXAMPLES:]), expected, got)
    return [text.removesuffix("\n")[:_MOST_CHARACTERS] for text in texts]


def _as_shown(source: str) -> list[str]:
    """Our own first example becomes its imports. The feedback imports the graded names by itself."""
    if not (ours := re.match(r"__name__ = '([\w.]+)'", source)):
        return [source]
    lines = source.rstrip().split("; ")[1:]
    is_graded = re.compile(f"from {ours[1]} import .*[a-z]").match
    return [f"{line}\n" for line in lines if not is_graded(line)]
