"""Importing an instructor's Python files, and pointing at the line of theirs that failed."""

import ast
from collections.abc import Callable, Collection, Iterable, Mapping
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from traceback import walk_tb
from types import CodeType, ModuleType
from typing import NoReturn

from grader.assignment.documents import read_text
from grader.assignment.sources import Sources, root_of
from grader.assignment.spelling import nearest
from grader.errors import RubricError
from grader.model.module_names import module_name, packages_around
from grader.model.text import one_line
from grader.runner.counting import runnable
from grader.runner.helpers import folder_spec
from grader.source.dialogue import dialogue


class Modules:
    """A finder. It serves the assignment's files by name, and writes no bytecode."""

    def __init__(
        self, sources: Sources, ungraded: Collection[str], programs: Collection[str], is_counted: bool
    ) -> None:
        self._is_counted = is_counted
        self.paths, self._ungraded, self._programs = sources.modules, ungraded, programs
        self.withheld: Collection[str] = ()
        self.folders = {
            module_name(folder): root_of(file, path) / folder
            for file, path in sources.solution.items()
            for folder in packages_around(file)
            if f"{folder}/__init__.py" not in sources.given
        }
        """The packages of the solution."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name in self.withheld:
            raise ImportError(f"{name}.py is not there yet when this file is loaded beside a student's code")
        if name in self.paths:
            file = str(self.paths[name])
            loader = _Loader(name, file, name in self._ungraded, name in self._programs, self._is_counted)
            return spec_from_file_location(name, file, loader=loader)
        return folder_spec(name, str(self.folders[name])) if name in self.folders else None


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, is_ungraded: bool, is_program: bool, is_counted: bool) -> None:
        super().__init__(name, path)
        self._is_ungraded, self._is_program, self._is_counted = is_ungraded, is_program, is_counted

    def get_code(self, fullname: str) -> CodeType:
        code: str | ast.Module = read_text(Path(self.path))
        if self._is_program:
            code = ast.parse(code, self.path)
            talking = dialogue(code.body)
            code.body = [statement for statement in code.body if statement not in talking]
        return runnable(code, self.path, self._is_counted)

    def exec_module(self, module: ModuleType) -> None:
        try:
            super().exec_module(module)
        except ImportError as error:
            if not self._is_ungraded:
                raise
            # A dropped part may lean on a file that was since replaced. That matters only if it is called.
            vars(module)["__getattr__"] = _deferring(error)


def compiled(files: Mapping[str, Path], is_counted: bool = False) -> dict[str, CodeType]:
    return {file: runnable(read_text(path), str(path), is_counted) for file, path in files.items()}


def _deferring(error: Exception) -> Callable[[str], object]:
    def fail(*args: object, **keywords: object) -> NoReturn:
        raise error

    def attribute(name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return fail

    return attribute


def places_of(error: BaseException, paths: Iterable[Path]) -> list[str]:
    """The lines of the instructor's own that led to the error, innermost last."""
    theirs = set(map(str, paths))
    places = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 1))
    return [f"{file}, line {line}" for file, line in places if file in theirs]


def describe(error: BaseException, modules: Iterable[str] = ()) -> str:
    """As Python words it, and with a guess at a misspelt name."""
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    known: list[str] = []
    if isinstance(error, AttributeError):
        known = dir(error.obj)
    elif isinstance(error, ModuleNotFoundError):
        known = list(modules)
    elif isinstance(error, NameError):
        frame = list(walk_tb(error.__traceback__))[-1][0]
        known = [*frame.f_locals, *frame.f_globals, *frame.f_builtins]
    name = getattr(error, "name", None)
    near = nearest(name, [each for each in known if each != name], 0.65) if name and known else None
    hint = f". Did you mean {near!r}?" if near else ""
    return f"{type(error).__name__}: {text}".removesuffix(": ") + hint


def blame(error: BaseException, paths: Collection[Path], otherwise: str, problem: str = "") -> RubricError:
    where = [otherwise, *places_of(error, paths)][-1]
    return RubricError(one_line(f"{where}: {problem or describe(error, (path.stem for path in paths))}", 600))
