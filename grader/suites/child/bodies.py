"""The body of every check that is a pytest test, and the two that survey the tests on the reference."""

import doctest
import gc
import inspect
import math
import os
import re
import reprlib
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from traceback import walk_tb
from typing import Any

import pytest

from grader.model.messages import NOTHING, RAISED, CrashKind, crash_report
from grader.runner.definitions import code_of, describe_definition
from grader.runner.importer import Importer
from grader.runner.signals import TimedOut, Undefined, add_advice
from grader.runner.work import Work
from grader.suites.child.blame import altered, unusable
from grader.suites.child.call_watch import CallWatch
from grader.suites.child.doctests import failed_example
from grader.suites.child.gradescope import marks_of
from grader.suites.child.patches import patches_reaching
from grader.suites.child.program_watch import ProgramWatch
from grader.suites.child.repeating import RepeatedTest, collect_once
from grader.suites.child.run import PytestRun
from grader.suites.child.selection import Selection
from grader.suites.child.staging import staged
from grader.suites.child.subtests import SKIPS
from grader.suites.passes_test import Report

Files = Mapping[str, str]
Modules = Mapping[str, Mapping[str, str]]

_FAILURES = (AssertionError, pytest.fail.Exception)
_FUNCTION = re.compile(r"<(?:function|class|module) '?([\w.]+)[^<>]*>")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+| id='\d+'")
# Lines of a diff, which cannot be read in a sentence, and those that say where a function was found.
_NOISE = re.compile(r"$|Use -v|\.\.\.Full output|[-?] |\+ (?!where |and )|\+ \w+ <(function|class|bound) ")
_MOST_LINES = 5
_PYTEST_MESSAGE = re.compile(r"(?!assert )(?P<first>.*)(?P<block>(?:\n(?:  .*)?)+)(?=\nassert )")
# Lines that start with a plus are unittest's own diff.
_UNITTEST_MESSAGE = re.compile(r"(?!assert )(?P<first>.* : .*)(?P<block>(?:\n(?!\+ ).*)+)\Z")


def run_test(
    work: Work,
    test: str,
    files: Files,
    modules: Modules,
    options: Sequence[str],
    may_skip: int,
    function: str,
    seconds: float,
    procedure: bool,
    may_be_unwritten: bool,
    has_wildcard: bool,
    values: Mapping[str, bool],
    handed_out: Mapping[str, str],
) -> list[Any]:
    """How the test goes on the student's work, as the fields of a ``Report``.

    A ``procedure`` is a function that neither returns anything nor changes its arguments on the reference.
    ``may_be_unwritten`` is for a test that asks for a NotImplementedError, and ``has_wildcard`` for one that
    the reference answers with an object that equals everything. ``blame.py`` explains the rest.
    """
    importer = _importer()
    if describe_definition(work, function, importer)["state"] == "stub":
        # A stub would pass a test that expects None, or any exception.
        raise Undefined(function, crash_report(CrashKind.UNWRITTEN))
    # The child keeps whatever is alive after a check for good, and a whole run of pytest leaves a megabyte.
    work.until_observed.callback(gc.collect)
    run = PytestRun(options, test, may_skip, seconds, lambda: work.uses_stand_ins)

    watch = CallWatch(work, [function], importer.files)
    programs = ProgramWatch(importer, watch.note)

    def passes() -> bool:
        again = PytestRun(options, test, may_skip, seconds)
        with staged(work, files, modules) as root:
            _run(again, root, test, modules, ProgramWatch(importer))
        return again.has_passed

    with staged(work, files, modules) as root, watch:
        _run(run, root, test, modules, programs)
        line = _failing_line(run, root)
    if has_wildcard:
        importer.equality.take()
    effect = watch.effects.get(function, "")
    may_blame = not run.has_passed and not isinstance(run.error, (TimedOut, MemoryError, Undefined))
    if may_blame and (blame := unusable(work, importer, values) or altered(work, handed_out, passes)):
        return [*Report(blame.sentence, line, blamed=blame.name, share=run.share or 0)]
    when = f"That was in the subtest with {_steady(run.subtest, root)}." if run.subtest else ""
    example = [_ADDRESS.sub(" at 0x...", text) for text in failed_example(run.example)] if run.example else []
    if example:
        when = f"That was in the example {example[0]}" + (
            f", which should give {example[2]}." if example[2] else "."
        )
    if may_blame and run.error and programs.crash:
        run.error = programs.crash  # it says more than the output that the test then missed
    if run.error:
        add_advice(run.error, f"{_steady(programs.account(with_output=False), root)} {when}".strip())
    problem = _problem(run, root, importer, has_answered=effect not in ("", RAISED))
    if watch.unwritten and not problem and not may_be_unwritten:
        raise watch.unwritten  # it is no refusal, though it satisfies ``pytest.raises(Exception)``
    if procedure and effect == NOTHING and (code := code_of(work, function)) and code.co_names:
        effect = ""  # it may have printed, or written a file
    if not problem:
        return [*Report(effect=effect)]
    if (account := _steady(programs.account(with_output=True), root)) or watch.changed_arguments:
        # An account says more plainly where the values came from, and pytest shows arguments as they are now.
        problem = "; ".join(each for each in problem.split("; ") if not each.startswith(("where ", "and ")))
        problem = line if problem == "assert False" else problem
    told = [f"{problem.removesuffix('.')}.", when, account]
    problem = " ".join(filter(None, told))
    shown = example if isinstance(run.error, doctest.DocTestFailure) else []
    about = _steady(_split_message(run.error)[1], root) if isinstance(run.error, _FAILURES) else ""
    return [*Report(problem, line, effect, share=run.share or 0, example=shown, about=about)]


@contextmanager
def _for_trials(
    work: Work,
    test: str,
    files: Files,
    modules: Modules,
    options: Sequence[str],
    may_skip: int,
    has_wildcard: bool,
    **others: object,
) -> Iterator[Callable[[], Any] | None]:
    """Gives a ``run_test`` that is many times quicker and tells only the verdict, if the test allows one."""
    importer, repeated = _importer(), None
    passed, failed = work.plain([*Report()]), work.plain([*Report("it fails.")])

    def verdict(repeated: RepeatedTest) -> Any:
        try:
            return passed if repeated.passes() else failed
        finally:
            if has_wildcard:
                importer.equality.take()

    with ExitStack() as stage:
        if not importer.programs and not may_skip:
            # Whatever goes wrong here is reported by ``run_test`` itself.
            with suppress(BaseException):
                root = stage.enter_context(staged(work, files, modules))
                stage.enter_context(patches_reaching(importer, modules))
                repeated = collect_once(PytestRun(options, test), root, test, stage)
        if not repeated:
            stage.close()
        yield partial(verdict, repeated) if repeated else None


vars(run_test)["for_trials"] = _for_trials


def list_tests(
    work: Work, file: str, files: Files, modules: Modules, options: Sequence[str]
) -> dict[str, Any]:
    run, selection = PytestRun(options), Selection()
    with staged(work, files, modules) as root, ProgramWatch(_importer()).watching(root):
        run.run(root, file, selection)
        if run.error:
            return {"problem": _survey_problem(run, root)}
        if not selection.is_done:
            return {"problem": run.complaint}
        return {
            "tests": [_described(item, root) for item in run.items if item.nodeid not in selection.left_out],
            "left_out": selection.left_out,
            "elsewhere": selection.elsewhere,
        }


def try_test(
    work: Work, test: str, files: Files, modules: Modules, options: Sequence[str], functions: list[str]
) -> dict[str, Any]:
    """How the test goes on the reference, which of the ``functions`` it calls, and which files it opens."""
    run, opened = PytestRun(options, test, may_skip=math.inf), set[str]()

    def note_opening(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            opened.add(os.path.realpath(arguments[0]))

    with staged(work, files, modules) as root, CallWatch(work, functions, _importer().files) as watch:
        sys.addaudithook(note_opening)
        start = time.process_time()
        _run(run, root, test, modules, ProgramWatch(_importer(), watch.note))
        return {
            "seconds": time.process_time() - start,
            "left_out": _why_left_out(run, has_called=bool(watch.effects)),
            "skipped_parts": [[_steady(values, root), str(why)] for values, why in run.subtests.skipped],
            "problem": _survey_problem(run, root),
            "share": 1 if run.share is None else run.share,
            "companions": sorted({item.nodeid.partition("[")[0] for item in run.items}),
            "effects": watch.effects,
            "has_wildcard": _importer().equality.take(),
            "opened": [path for path in files if os.path.realpath(os.path.join(root, path)) in opened],
        }


def _run(run: PytestRun, root: str, test: str, modules: Modules, programs: ProgramWatch) -> None:
    with (
        programs.watching(root, lambda: run.error or run.subtests.failed),
        patches_reaching(_importer(), modules),
    ):
        run.run(root, test.partition("::")[0])


def _why_left_out(run: PytestRun, has_called: bool) -> str:
    if run.xfail is not None and run.error is None:
        return "it is marked xfail. The solution passes it, so take the mark off to count it"
    if run.xfail is not None:
        return f"it is expected to fail: {run.xfail.removeprefix('reason: ')}".removesuffix(": ")
    if isinstance(run.error, SKIPS):
        return f"it is skipped: {run.error}".removesuffix(": ")
    if run.subtests.skipped and not (run.subtests.passed or has_called or run.error):
        return "all of its subtests are skipped"
    return ""


def _importer() -> Importer:
    return next(finder for finder in sys.meta_path if isinstance(finder, Importer))


def _problem(run: PytestRun, root: str, importer: Importer, has_answered: bool) -> str:
    """Raises whatever is to be reported as a crash."""
    error, share = run.error, run.share
    # Like Gradescope, keep a score that was set before an error. Our own signals are no Exceptions.
    keeps_score = (
        bool(share) and isinstance(error, Exception) and not isinstance(error, (Undefined, MemoryError))
    )
    if error is None and not run.has_run:
        return "it could not be run on this work."
    if error is None or (keeps_score and share == 1):
        return (
            ""
            if share in (None, 1)
            else f"it gives {math.floor(round(100 * (share or 0), 6))}% of its points."
        )
    if isinstance(error, doctest.DocTestFailure):
        return "an example gives something else."
    is_from_student = any(
        frame.f_code.co_filename in importer.files for frame, _ in walk_tb(error.__traceback__)
    )
    if isinstance(error, SKIPS):
        return "it was skipped, which earns nothing."
    if isinstance(error, _FAILURES) and not is_from_student:
        return "; ".join(filter(None, [_explanation(error, root), _steady(run.difference, root)]))
    if isinstance(error, subprocess.CalledProcessError) and not is_from_student:
        return f"it expects the exit status 0, and gets {error.returncode}."
    if has_answered and not is_from_student and isinstance(error, (TypeError, LookupError, AttributeError)):
        return f"it cannot use what it was given: {type(error).__name__}: {_explanation(error, root)}"
    if keeps_score:
        return f"it stops part of the way: {type(error).__name__}: {_explanation(error, root)}"
    raise error


def _failing_line(run: PytestRun, root: str) -> str:
    stack = walk_tb(run.error.__traceback__) if run.error else ()
    frames = [(frame.f_code.co_filename, line) for frame, line in stack]
    for file, number in [frame for frame in frames if frame[0].startswith(root)][-1:]:
        with open(file, encoding="utf-8") as source:
            return source.readlines()[number - 1].strip()[:200]
    return ""


def _survey_problem(run: PytestRun, root: str) -> str:
    if (error := run.error) is None:
        return "" if run.has_run else "pytest does not find it when it is the only test in its file."
    if run.example:
        source, _, expected, got = failed_example(run.example)
        got = got if error is run.example else f"{type(error).__name__}: {error}"
        return f"{source} gives {got or 'nothing'}, where the example shows {expected or 'nothing'}"
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture {error.argname!r}. Plugins of pytest are not loaded."
    places = [
        f" ({frame.f_code.co_filename.removeprefix(root + os.sep)}, line {line})"
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(root) or frame.f_code.co_filename in _importer().files
    ]
    kind = "" if isinstance(error, _FAILURES) else f"{type(error).__name__}: "
    return kind + _explanation(error, root) + "".join(places[-1:])


def _explanation(error: BaseException, root: str) -> str:
    """The first lines of what pytest or unittest says, and the same on every run."""
    lines = [
        re.sub(r"^\+ +(where|and) +", r"+ \1 ", line.strip())
        for line in _split_message(error)[0][:3000].strip().split("\n")
        if not line.startswith("    ")  # what the two sides of a diff have in common
    ]
    if "" in lines and not lines[0].startswith("assert"):
        del lines[lines.index("") :]  # unittest goes on with a diff
    kept = [_steady(line.removeprefix("+ "), root)[:200] for line in lines if not _NOISE.match(line)]
    return "; ".join(kept[:_MOST_LINES]) or "it fails."


def _split_message(error: BaseException) -> tuple[str, str]:
    """What the error says, and apart from that, the later lines of a long message by the test's author.

    Those may be a diagram or a board, which must keep its lines.
    """
    text = str(error)[:6000]
    if found := _PYTEST_MESSAGE.match(text):
        block = re.sub(r"(?m)^  ", "", found["block"])  # pytest has indented it
    elif found := _UNITTEST_MESSAGE.match(text):
        block = found["block"]
    if not found or "\n" not in block.strip("\n"):
        return text, ""
    return f"{found['first'].rstrip(': ')} (shown below){text[found.end() :]}", block.strip("\n").rstrip()


def _steady(text: str, root: str) -> str:
    for folder in (root, os.path.dirname(root), os.path.dirname(os.path.dirname(root))):
        text = text.replace(folder + os.sep, "")
    return _ADDRESS.sub("", _FUNCTION.sub(r"\1", text))


def _described(item: pytest.Item, root: str) -> dict[str, Any]:
    short = reprlib.Repr()
    short.maxstring = short.maxother = 120
    short.maxlist = short.maxtuple = short.maxset = short.maxdict = 20
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    function, mark = getattr(item, "function", None), item.get_closest_marker("timeout")
    limit = (mark.args[0] if mark.args else mark.kwargs.get("timeout")) if mark else None
    try:
        source = inspect.getsource(function)  # type: ignore[arg-type]
    except (OSError, TypeError):
        source = ""
    # What load_tests has given to a test's constructor.
    parameters = parameters or getattr(item, "parameters", {})
    return {
        "name": item.nodeid,
        "doctest": getattr(getattr(item, "dtest", None), "name", ""),
        "marks": marks_of(item),
        "docstring": inspect.cleandoc(getattr(function, "__doc__", None) or ""),
        "source": source,
        "parameters": [f"{name} = {_steady(short.repr(value), root)}" for name, value in parameters.items()],
        "limit": float(limit) if limit else None,
    }
