"""Trying an edit on work that is already loaded. It takes a hundredth of the time of a fresh child.

This only sorts out the edits that are not worth grading, so it need not be exact.
"""

import ast
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import FunctionType
from typing import Any

from grader.model.messages import Cases, EditTrial, Tag
from grader.repair.child.steps import Steps
from grader.repair.edits.parsed import ParsedFile, name_of
from grader.repair.edits.patches import Patch, patched
from grader.runner.importer import Importer
from grader.runner.main import Answer
from grader.runner.tracing import never_sleep
from grader.runner.values import refill
from grader.source.statements import first_line, last_line

_CODE = ("__code__", "__defaults__", "__kwdefaults__")
_WRAPS = ("fget", "func", "__func__", "__wrapped__")


class Trials:
    def __init__(self, importer: Importer) -> None:
        never_sleep()
        self._importer = importer
        self._names = {importer.sources[each.__name__]["path"]: vars(each) for each in importer.modules}
        self._files: dict[str, ParsedFile] = {}
        globals_ = [
            value for names in self._names.values() for key, value in names.items() if key[:2] != "__"
        ]
        things = self._reachable(globals_)
        self._functions = [each for each in things if type(each) is FunctionType]
        self._resets: list[Callable[[], object]] = [
            *(partial(names.update, dict(names)) for names in self._names.values()),
            *(partial(refill, each, each.copy()) for each in things if isinstance(each, (dict, set, list))),
            *(partial(_reset_class, each, dict(vars(each))) for each in things if self._is_own_class(each)),
            *(each.cache_clear for each in things if hasattr(type(each), "cache_clear")),
        ]

    def __call__(self, trial: EditTrial, cases: Cases, answer: Callable[..., Answer]) -> Iterator[Answer]:
        """The answer to each case under each edit."""
        for path, lines in trial["edits"]:
            with self._edited(path, dict(lines)) as is_worth_running:
                for arguments, settings in cases:
                    found: Answer = (Tag.FAULT, "was not run.", {})
                    with Steps(self._importer.files, trial["steps"], notes_lines=not lines) as steps:
                        if is_worth_running:
                            found = answer(arguments, settings)
                    # What runs on and on in one case would do so in the next, which is larger.
                    if steps.count > trial["steps"]:
                        is_worth_running = False
                    found[2].update({"steps": steps.count, "ran": sorted(steps.ran)})
                    yield found

    @contextmanager
    def _edited(self, path: str, patch: Patch) -> Iterator[bool]:
        """Gives whether the edit could be made. Whatever an earlier trial left in a cache is gone."""
        with ExitStack() as undo:
            for reset in self._resets:
                reset()
            try:
                if patch:
                    self._edit(path, patch, undo)
            except Exception:
                yield False
            else:
                yield True

    def _edit(self, path: str, patch: Patch, undo: ExitStack) -> None:
        """Run the edited assignment again, or give the living function the edited one's code."""
        if path not in self._files:
            source = next(each for each in self._importer.sources.values() if each["path"] == path)
            self._files[path] = ParsedFile(path, source["text"], source["cells"])
        file = self._files[path]
        top = _holding(file.tree.body, min(patch))
        unit = _holding(top.body, min(patch)) if isinstance(top, ast.ClassDef) else top
        self._define(file, top, unit, patch, undo)
        if not isinstance(top, (ast.FunctionDef, ast.ClassDef)):
            # A default argument holds the value that a constant had when its function was defined.
            for each in file.tree.body:
                if isinstance(each, ast.FunctionDef) and each.args.defaults:
                    self._define(file, each, each, {}, undo)

    def _define(self, file: ParsedFile, top: ast.stmt, unit: ast.stmt, patch: Patch, undo: ExitStack) -> None:
        """``unit`` is a top-level statement, or a member of the class ``top``."""
        path, names = file.path, self._names[file.path]
        heading = "" if unit is top else f"class {name_of(top)}:\n"
        text = heading + patched(file.lines, patch, unit.lineno, last_line(unit))
        code = self._importer.compile(text, path)
        if not isinstance(unit, ast.FunctionDef):
            return exec(code, names, None if unit is top else {})
        made: dict[str, Any] = {}
        exec(code, names, made)
        new = made[unit.name] if unit is top else vars(made[name_of(top)])[unit.name]
        for function in self._functions:
            if (function.__code__.co_filename, function.__code__.co_firstlineno) == (path, first_line(unit)):
                for part in _CODE:
                    undo.callback(setattr, function, part, getattr(function, part))
                    setattr(function, part, getattr(new, part))
        return None

    def _is_own_class(self, thing: Any) -> bool:
        return isinstance(thing, type) and any(thing.__module__ == m.__name__ for m in self._importer.modules)

    def _reachable(self, things: list[Any]) -> list[Any]:
        """With the members of the student's classes, and whatever their functions wrap or keep."""
        found: dict[int, Any] = {}
        while things:
            if id(thing := things.pop()) in found:
                continue
            found[id(thing)] = thing
            with suppress(Exception):
                if isinstance(thing, type):
                    things += vars(thing).values() if self._is_own_class(thing) else ()
                elif callable(thing) or hasattr(type(thing), "__get__"):
                    things += (getattr(thing, name) for name in _WRAPS if name in dir(thing))
                if type(thing) is FunctionType and thing.__code__.co_filename in self._importer.files:
                    things += thing.__defaults__ or ()
                    things += (cell.cell_contents for cell in thing.__closure__ or ())
        return list(found.values())


def _holding(block: list[ast.stmt], line: int) -> ast.stmt:
    return next(each for each in block if line <= last_line(each))


def _reset_class(kind: type, members: dict[str, Any]) -> None:
    for name in vars(kind).keys() - members.keys():
        type.__delattr__(kind, name)
    for name, value in members.items():
        if vars(kind).get(name) is not value:
            type.__setattr__(kind, name, value)
