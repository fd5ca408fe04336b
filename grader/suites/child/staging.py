"""Setting the stage for one test: its files in a folder of their own, and the student's work to import."""

import binascii
import builtins
import linecache
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any
from unittest.mock import patch

from grader.model.module_names import module_name, packages_around
from grader.runner.counted_clock import counted_files
from grader.runner.importer import Placeholder
from grader.runner.signals import Undefined
from grader.runner.work import Work
from grader.suites.child.doctests import instructors_docstrings
from grader.suites.child.gradescope import gradescope_utils

_REAL_INPUT = input
_FOLDER = "tmp-for-pytest"


@contextmanager
def staged(work: Work, files: Mapping[str, str], modules: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    """Gives the tests' folder, which is the working folder inside the block and is removed after it.

    ``files`` are in base 64. ``modules`` has the names in each module of the solution, with the path of any
    that it imports.
    """
    with ExitStack() as undo:
        root = undo.enter_context(tests_folder({path: binascii.a2b_base64(files[path]) for path in files}))
        # If the work runs on the counted clock, a test that times it must read the same one.
        counted_files.update(os.path.join(root, *path.split("/")) for path in files)
        undo.enter_context(patch.object(sys, "path", [root, *sys.path]))
        undo.enter_context(patch.object(builtins, "input", _input_for_tests()))
        undo.enter_context(
            gradescope_utils([each.__name__ for each in (*work.modules, *work.helpers.values())])
        )
        undo.enter_context(instructors_docstrings(root, files, modules))
        packages = _packages_around_tests(files, modules)
        undo.enter_context(_tests_first(files, packages))
        for name in sorted({*modules, *packages}):
            _offer(work, name, [key for key, path in modules.get(name, {}).items() if not path], undo)
        for name, folder in packages.items():
            # So that pytest imports those tests as part of the student's package.
            _write(os.path.join(root, folder, "__init__.py"), b"")
            places = [os.path.join(root, folder), *getattr(sys.modules[name], "__path__", ())]
            undo.enter_context(patch.object(sys.modules[name], "__path__", places, create=True))
        yield root


@contextmanager
def tests_folder(files: Mapping[str, bytes]) -> Iterator[str]:
    """The working folder inside the block. It has the same path for each test, as an open session needs."""
    home = os.getcwd()
    outer = os.path.join(home, _FOLDER)
    try:
        os.mkdir(outer)
    except FileExistsError:
        outer = tempfile.mkdtemp(dir=home)
    outer = os.path.realpath(outer)
    root = os.path.join(outer, "tests")
    try:
        _copy_data(home, root, outer)
        for path, content in files.items():
            _write(os.path.join(root, path), content)
        os.chdir(root)
        yield root
    finally:
        os.chdir(home)
        shutil.rmtree(outer, ignore_errors=True)
        # These go by a file's date, which may be the same for the next test's.
        for cache in (linecache.cache, sys.path_importer_cache):
            for path in [each for each in cache if str(each).startswith(outer)]:
                del cache[path]


def _copy_data(home: str, root: str, outer: str) -> None:
    """The student's code may open its data by a relative path. None of their Python is copied."""
    for folder, inner, names in os.walk(home):
        inner[:] = [name for name in inner if name != os.path.basename(outer)]
        for path in (os.path.join(folder, name) for name in names if not name.endswith(".py")):
            with suppress(OSError), open(path, "rb") as file:
                _write(os.path.join(root, os.path.relpath(path, home)), file.read())


def _write(path: str, content: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(content)


def _input_for_tests() -> Any:
    """There is no keyboard, unless the test has supplied one as ``sys.stdin``."""
    refuse, keyboard = builtins.input, sys.stdin
    return lambda prompt="": refuse(prompt) if sys.stdin is keyboard else _REAL_INPUT(prompt)


def _packages_around_tests(files: Collection[str], modules: Collection[str]) -> dict[str, str]:
    """The solution's packages that have tests inside them, each with its folder among the tests' files."""
    known = {module_name(each) for name in modules for each in packages_around(name.replace(".", "/") + "/")}
    folders = {folder for path in files if path.endswith(".py") for folder in packages_around(path)}
    return {
        name: folder
        for folder in sorted(folders)
        for name in sorted(known, key=len)
        if f".{module_name(folder)}".endswith(f".{name}")
    }


@contextmanager
def _tests_first(files: Mapping[str, str], packages: Collection[str]) -> Iterator[None]:
    """The tests' modules win over the student's of the same name, and are forgotten afterwards."""
    names = {part for path in files if path.endswith(".py") for part in path[:-3].split("/")}
    names -= {"__init__", *(part for package in packages for part in package.split("."))}
    starts = (*names, *packages)

    def is_for_tests(name: str) -> bool:
        around = max((each for each in packages if name.startswith(f"{each}.")), key=len, default=None)
        return name.removeprefix(f"{around}.").partition(".")[0] in names

    class Finder:
        @staticmethod
        def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
            return PathFinder.find_spec(name, path) if is_for_tests(name) else None

    def take_out() -> dict[str, ModuleType]:
        likely = [name for name in [*sys.modules] if name.startswith(starts)]  # there are hundreds
        return {name: sys.modules.pop(name) for name in likely if is_for_tests(name)}

    displaced = take_out()
    try:
        with patch.object(sys, "meta_path", [Finder, *sys.meta_path]):
            yield
    finally:
        take_out()
        sys.modules.update(displaced)


def _offer(work: Work, name: str, defined: Sequence[str], undo: ExitStack) -> None:
    """Make ``import name`` give the student's module, with every name that the tests may ask of it.

    It is their real module, so that a test's ``monkeypatch.setattr`` reaches their code.
    """
    module = _module_for(work, name, defined)
    before = sys.modules.get(name)
    sys.modules[name] = module
    if before:
        undo.callback(sys.modules.__setitem__, name, before)
    else:
        undo.callback(sys.modules.pop, name, None)
    package, _, own = name.rpartition(".")
    if package and package not in sys.modules:
        _offer(work, package, (), undo)
    # ``from .rules import rules`` puts something else under the module's name, and that must stay.
    if package and own not in vars(sys.modules[package]):
        setattr(sys.modules[package], own, module)
        undo.callback(vars(sys.modules[package]).pop, own, None)

    def lookup(key: str) -> Any:
        """For a name that is in another of their files. One that is nowhere fails only where it is used."""
        if key == "__all__":
            return [each for each in (*defined, *vars(module)) if not each.startswith("_")]
        if key not in defined:
            raise AttributeError(f"module {name!r} has no attribute {key!r}")
        try:
            holder = next((each for each in work.modules if key in vars(each)), None)
            return vars(holder)[key] if holder and not work.is_wanted(key) else work[key]
        except Undefined as error:
            return Placeholder(key, (), {"crash": error.crash, "__module__": name})

    # A stub may be left here when the graded definition is in another file, or has another spelling.
    stale = {key: lookup(key) for key in defined if work.is_wanted(key) and key in vars(module)}
    for key, value in {**stale, "__getattr__": lookup}.items():
        if vars(module).get(key) is not value:
            undo.enter_context(patch.object(module, key, value, create=True))


def _module_for(work: Work, name: str, defined: Sequence[str]) -> ModuleType:
    if "." in name or not any(map(work.is_wanted, defined)):
        with suppress(ImportError):  # the graded code may have no need of it
            import_module(name)
    by_name = {module.__name__: module for module in work.modules}
    for key in filter(work.is_wanted, defined):
        with suppress(Undefined):
            if name not in by_name and (home := by_name.get(getattr(work[key], "__module__", ""))):
                return home
    is_folder = hasattr(sys.modules.get(name), "__path__")  # its __init__.py is given, or it has none
    return by_name.get(name) or (sys.modules[name] if is_folder else ModuleType(name))
