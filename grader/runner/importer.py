"""Importing the student's modules one top-level statement at a time, so that one failure spoils no more."""

import __future__

import abc
import ast
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType
from typing import Any

from grader.model.messages import CrashKind, CrashReport, Load, SourceFile, Tag
from grader.model.module_names import absolute_name, is_script, module_name
from grader.model.stubs import is_idle
from grader.runner.counting import runnable
from grader.runner.crashes import describe_crash
from grader.runner.demos import find_demos, unguarded, without_dialogue
from grader.runner.equality import Equality
from grader.runner.kernel import Kernel
from grader.runner.parsing import Broken, Statement, parse
from grader.runner.programs import Program
from grader.runner.refusals import CaughtRefusals
from grader.runner.repeatable import number_instances, serial_id
from grader.runner.setbacks import Setbacks
from grader.runner.signals import Overwritten, Undefined
from grader.source.names import bound_names
from grader.source.statements import DEFINITIONS, IMPORTS, first_line, one_name_each

_UNEVALUATED = __future__.annotations.compiler_flag


class Placeholder(type):
    """What stands under a name whose definition or import failed. It can be imported, but not used."""

    crash: CrashReport
    loading = True

    def __call__(cls, *args: object, **kwargs: object) -> Any:
        # While loading, a default argument or a decorator that uses it must not spoil its definition.
        if Placeholder.loading:
            return cls
        raise Undefined(failed_name(cls), cls.crash)

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return cls


def failed_name(placeholder: Placeholder) -> str:
    """Its own, unless it is a sound class that only inherits from a placeholder."""
    return next(kind.__name__ for kind in placeholder.__mro__ if "crash" in vars(kind))


class BrokenMethod:
    """What stands in a class for a method with a syntax error. It may have been a property."""

    def __init__(self, crash: CrashReport) -> None:
        self.crash = crash

    def __get__(self, instance: object, owner: object = None) -> "BrokenMethod":
        return self

    def __call__(self, *args: object, **keywords: object) -> Any:
        raise Undefined(self.crash["name"], self.crash)

    __iter__ = __len__ = __getitem__ = __call__


class _ModuleLoader(SourceFileLoader):
    """Finds a module's source and data files as Python's own loader does, but leaves running it to us."""

    def __init__(self, name: str, path: str, run: Callable[[ModuleType], None]) -> None:
        super().__init__(name, path)
        self._run = run

    def exec_module(self, module: ModuleType) -> None:
        self._run(module)


class Importer:
    """A finder for ``sys.meta_path``."""

    def __init__(self, request: Load, tell: Callable[..., None]) -> None:
        self.sources = {source["module"]: source for source in request["sources"]}
        self.files = {source["path"] for source in request["sources"]}
        self.modules: list[ModuleType] = []
        self.stubs: set[tuple[str, int]] = set()
        """The file and the first line of each function that does nothing yet."""
        self.setbacks, self.refusals = Setbacks(self.modules), CaughtRefusals()
        self.equality = Equality(self.files)
        self.tell = tell
        self.after_statement: Callable[[str, dict[str, Any]], None] = lambda module, names: None
        """Gets the name and globals of a module or a program, after each of its top-level statements."""
        self._aliases, self._is_counted = request["aliases"], request["is_counted"]
        self._wanted = [
            name for wanted in request["wanted"] for name in (wanted["name"], *wanted["spellings"])
        ]
        self.values = {wanted["name"] for wanted in request["wanted"] if wanted["is_value"]}
        files = [*(wanted["file"] for wanted in request["wanted"]), *request["withdrawn"]]
        self._wanted_modules = set(map(module_name, files))
        self._stopped = {(path, line): crash for path, line, crash in request["stopped"]}
        self._demos_end = time.process_time() + request["demo_seconds"]
        self.programs: dict[str, Program] = {}
        """By the name of the file in the rubric."""
        self._scripts: dict[str, list[Statement]] = {}
        self._programs_running = 0
        for file in filter(is_script, self._wanted):
            if source := self.sources.get(request["homes"].get(file, "")):
                execute = partial(self._run_as_python, source)
                self.programs[file] = Program(file, source["path"], execute, self.names)

    @property
    def names(self) -> list[str]:
        """Those under which the work's modules can be imported."""
        return [*self.sources, *self._aliases]

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in self.sources and name not in self._aliases:
            return None
        if name not in self.sources:
            return ModuleSpec(name, _ModuleLoader(name, "", self.exec_module))
        path = os.path.abspath(self.sources[name]["path"])
        return spec_from_file_location(name, path, loader=_ModuleLoader(name, path, self.exec_module))

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if name not in self.sources:
            __import__(self._aliases[name])
            sys.modules[name] = sys.modules[self._aliases[name]]
            return
        source = self.sources[name]
        # Once the work is loaded, a test that imports or reloads a program means to run it.
        if (program := self._program_in(source)) and not Placeholder.loading:
            program.execute(vars(module))
        elif self._programs_running:
            self._run_as_python(source, vars(module))
        else:
            self.modules.append(module)
            self._run(source, vars(module))

    def script(self, path: str) -> list[Statement]:
        """All the statements of a file, as they run in a program."""
        if path not in self._scripts:
            source = next(each for each in self.sources.values() if each["path"] == path)
            self._scripts[path] = self._watched(parse(source["text"], path, source["cells"]), source)
        return self._scripts[path]

    def syntax_error_in(self, path: str) -> BaseException | None:
        """The first that keeps a program from starting. One in a graded function costs only that function."""
        broken = (each for each in self.script(path) if isinstance(each, Broken))
        return next((each.error for each in broken if each.name not in self._wanted), None)

    def _program_in(self, source: SourceFile) -> Program | None:
        return next((each for each in self.programs.values() if each.source == source["path"]), None)

    def _run_as_python(self, source: SourceFile, names: dict[str, Any]) -> None:
        """Nothing is left out, and the first error ends it."""
        path = source["path"]
        if error := self.syntax_error_in(path):
            raise error
        _furnish(names, source)
        self._programs_running += 1
        try:
            for item in self.script(path):
                if not isinstance(item, Broken):
                    self._execute(item, path, names)
                elif item.name:
                    crash = describe_crash(item.error, self.files)
                    names[item.name] = self._salvage(item, path, names) or Placeholder(
                        item.name, (), {"crash": crash}
                    )
                self.after_statement(source["module"], names)
        finally:
            self._programs_running -= 1

    def _run(self, source: SourceFile, names: dict[str, Any]) -> None:
        path = source["path"]
        if (path, 0) in self._stopped:
            return
        self.tell(Tag.AT, path, 0, False)
        items = self._statements_of(source)
        sound = [item for item in items if not isinstance(item, Broken)]
        demos, kernel = find_demos(sound, self._wanted), Kernel(names)
        self.setbacks.add_statements(self._watched(items, source))
        _furnish(names, source)
        stub_names: set[str] = set()
        for item in items:
            graded = {name: names[name] for name in self._wanted if callable(names.get(name))}
            crash = self._try(item, item in demos, path, names)
            for name in graded:
                # As in ``best_move = best_move(tree)``.
                if not callable(names.get(name)):
                    names[name] = graded[name]
                    self.tell(Tag.FAILED, path, item.lineno, describe_crash(Overwritten(name), ()))
            salvaged = None
            for name in _defined_or_imported(item):
                # As in a notebook, an earlier definition outlives a later one that fails. A stub does not.
                if crash and (name not in names or name in stub_names):
                    salvaged = self._salvage(item, path, names)
                    names[name] = salvaged or Placeholder(name, (), {"crash": crash})
                elif isinstance(item, DEFINITIONS):
                    if self._find_stubs(item, path):
                        stub_names.add(name)
                    else:
                        stub_names.discard(name)
            if (caught := self.refusals.take()) and not crash:
                self.tell(Tag.DOUBTED, path, item.lineno, describe_crash(caught, self.files))
            # An import of a file that the student has not written yet is no setback, but work left to do.
            is_own = isinstance(item, IMPORTS) and _module_of(item, path) in self._wanted_modules
            if (crash or caught) and not salvaged and not is_own and item not in demos:
                self.setbacks.add(path, item)
            self.after_statement(source["module"], names)
            if source["cells"]:
                kernel.ran(item, crash)
        for item, doubt in kernel.doubts():
            self.tell(Tag.DOUBTED, path, item.lineno, doubt)
            self.setbacks.add(path, item, [doubt["text"]] if doubt["kind"] is CrashKind.REBOUND else ())

    def _statements_of(self, source: SourceFile) -> list[Statement]:
        parsed = parse(source["text"], source["path"], source["cells"])
        statements: list[Statement] = []
        kept = unguarded(parsed, self._wanted, is_notebook=bool(source["cells"]))
        if self._program_in(source):
            kept = without_dialogue(kept, self._wanted)
        for item in set(parsed).difference(kept):
            self.setbacks.skipped(item)
        for item in kept:
            # ``import a, b`` runs as two statements, since ``b`` may be there when ``a`` is not.
            statements += [item] if isinstance(item, Broken) else one_name_each(item)
        return statements

    def _watched(self, items: list[Statement], source: SourceFile) -> list[Statement]:
        """Most work has nothing to watch, and is spared the search for it."""
        may_equal = any(word in source["text"] for word in ("__eq__", "__ne__", "ANY"))
        may_catch = "except" in source["text"]
        for item in (each for each in items if not isinstance(each, Broken)):
            if may_catch:
                self.refusals.watch(item)
            if may_equal:
                self.equality.watch(item)
        return items

    def _try(self, item: Statement, demo: bool, path: str, names: dict[str, Any]) -> CrashReport | None:
        """Run one statement, and give its crash if it has one."""
        if (path, item.lineno) in self._stopped:
            self.setbacks.skipped(item, self._stopped[path, item.lineno])
            return self._stopped[path, item.lineno]
        if demo and time.process_time() >= self._demos_end:
            self.setbacks.skipped(item)
            return None
        try:
            if isinstance(item, Broken):
                raise item.error
            self.tell(Tag.AT, path, item.lineno, demo)
            self._execute(item, path, names)
        except BaseException as error:
            crash = describe_crash(error, self.files)
            crash["frames"] = crash["frames"] or [(path, item.lineno, "<module>", 1)]
            causes = self.setbacks.causes_of(item) if crash["kind"] is CrashKind.RAISED else []
            if crash["kind"] is CrashKind.INPUT and any(
                each.source == path for each in self.programs.values()
            ):
                self.tell(Tag.DOUBTED, path, item.lineno, crash)  # a program is meant to ask
            elif not causes:
                self.tell(Tag.FAILED, path, item.lineno, crash)
            self.setbacks.skipped(item, causes[0] if causes else crash)
            return crash
        self.setbacks.ran(item)
        return None

    def _execute(self, statement: ast.stmt, path: str, names: dict[str, Any]) -> None:
        self._execute_leniently(ast.Module([statement], []), path, names)
        if isinstance(statement, ast.ClassDef) and isinstance(kind := names[statement.name], type):
            number_instances(kind)

    def _execute_leniently(self, tree: ast.Module, path: str, names: dict[str, Any]) -> None:
        """A faulty annotation costs nothing: from Python 3.14 on, a class may name itself in one."""
        if isinstance(tree.body[0], DEFINITIONS) and names.get("annotations") is not __future__.annotations:
            # A decorator may want the annotations' values.
            with suppress(Exception):
                return exec(self.compile(tree, path, 0), names)
        return exec(self.compile(tree, path), names)

    def compile(self, tree: ast.Module | str, path: str, flags: int = _UNEVALUATED) -> CodeType:
        return runnable(tree, path, self._is_counted, flags)

    def _salvage(self, item: Statement, path: str, names: dict[str, Any]) -> type | None:
        """A class with a syntax error, in which only the methods that hold one fail."""
        if not isinstance(item, Broken) or not item.rest or (path, item.lineno) in self._stopped:
            return None
        if self._try(item.rest, False, path, names):
            return None
        self._find_stubs(item.rest, path)
        salvaged: type = names[item.rest.name]
        for member in item.members:
            # Python's own __repr__ or __eq__ serves better than one that raises.
            if member.name and (member.name == "__init__" or not member.name.startswith("__")):
                crash = describe_crash(member.error, self.files)
                crash["name"] = f"{item.rest.name}.{member.name}"
                setattr(salvaged, member.name, BrokenMethod(crash))
        return abc.update_abstractmethods(salvaged)

    def _find_stubs(self, definition: ast.stmt, path: str) -> bool:
        """Note the stubs in a function or a class, and say whether there is one."""
        members = definition.body if isinstance(definition, ast.ClassDef) else [definition]
        found = {
            (path, first_line(member))
            for member in members
            if isinstance(member, ast.FunctionDef)
            and all(map(_may_be_idle, member.body))
            and all(is_idle(ast.unparse(each)) for each in reversed(member.body))
        }
        self.stubs |= found
        return bool(found)


def _may_be_idle(statement: ast.stmt) -> bool:
    """Rules most statements out, since turning one back into text is slow."""
    if isinstance(statement, ast.Return):
        return statement.value is None or isinstance(statement.value, ast.Constant)
    return isinstance(statement, (ast.Pass, ast.Expr, ast.Raise))


def _furnish(names: dict[str, Any], source: SourceFile) -> None:
    if "id(" in source["text"] or "=id" in source["text"]:
        names["id"] = serial_id


def _module_of(item: ast.Import | ast.ImportFrom, path: str) -> str:
    if isinstance(item, ast.Import):
        return item.names[0].name
    return absolute_name("." * item.level + (item.module or item.names[0].name), path)


def _defined_or_imported(item: Statement) -> list[str]:
    if isinstance(item, Broken):
        return [item.name] if item.name else []
    return bound_names(item) if isinstance(item, DEFINITIONS + IMPORTS) else []
