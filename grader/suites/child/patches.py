"""Letting a test's patch reach the student's code, in whichever way that imported what is patched.

A test is written for the solution's imports. It patches ``random.randint`` or ``dice.random`` if the solution
has ``import random``, and ``dice.randint`` if it has ``from random import randint``. All of them give a
dotted *path*, such as ``random.randint``, a new value. Modules are watched for that, so it makes no
difference whether the test uses ``mock``, ``monkeypatch`` or an assignment.
"""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType, ModuleType
from typing import Any

from grader.runner.attributes import MISSING
from grader.runner.excerpts import running_excerpts
from grader.runner.importer import Importer
from grader.source.imports import imported_paths

_get = ModuleType.__getattribute__


@dataclass
class _Import:
    """A global of the student's that an import statement set."""

    module: str
    names: dict[str, Any]
    name: str
    path: str
    value: Any


@contextmanager
def patches_reaching(importer: Importer, solution: Mapping[str, Mapping[str, str]]) -> Iterator[None]:
    """``solution`` has, for each of its modules, the path of each name that it imports."""
    patches = _Patches(importer, solution)

    class Watched(ModuleType):
        def __setattr__(self, name: str, value: Any) -> None:
            patches.set(self, name, value, sys._getframe(1))
            watch(_modules_along(patches.paths), Translated)

        def __delattr__(self, name: str) -> None:
            patches.set(self, name, MISSING, sys._getframe(1))

    class Translated(Watched):
        """Slower to read from, so a library's module becomes one only when a test has patched it."""

        def __getattribute__(self, name: str) -> Any:
            found = patches.get(self, name, sys._getframe(1))
            return _get(self, name) if found is MISSING else found

    watched: set[ModuleType] = set()

    def watch(modules: Iterable[ModuleType], kind: type[ModuleType]) -> None:
        for module in modules:
            if type(module) in (ModuleType, Watched):
                ModuleType.__setattr__(module, "__class__", kind)
                watched.add(module)

    watch(_modules_along(each.path for each in patches.imports), Watched)
    watch(patches.expected, Translated)
    try:
        yield
    finally:
        for module in watched:
            ModuleType.__setattr__(module, "__class__", ModuleType)
        patches.forget()


class _Patches:
    def __init__(self, importer: Importer, solution: Mapping[str, Mapping[str, str]]) -> None:
        self._files = importer.files
        self.imports = [each for module in importer.modules for each in _imports_of(module, importer)]
        self.imports += _imports_of_stand_ins()
        self.expected: dict[ModuleType, dict[str, str]] = {}
        """For a module of the student's, the imports that a test may take it to have."""
        for name, paths in solution.items():
            for key, path in paths.items():
                if path and name in sys.modules and self._may_stand_for(sys.modules[name], key, path):
                    self.expected.setdefault(sys.modules[name], {})[key] = path
        self._patched: dict[tuple[str, str], Any] = {}
        """What the test has put in place of those, by module and path. Only that module's code sees it."""

    @property
    def paths(self) -> list[str]:
        return [path for _, path in self._patched]

    def get(self, module: ModuleType, name: str, reader: FrameType) -> Any:
        """MISSING where the module's own attribute will do."""
        if reader.f_code.co_filename in self._files:
            home, path = reader.f_globals.get("__name__", ""), f"{_get(module, '__name__')}.{name}"
            return self._value_of(home, path) if self._patched and self._is_patched(home, path) else MISSING
        paths = self.expected.get(module, {})
        return self._value_of(_get(module, "__name__"), paths[name]) if name in paths else MISSING

    def set(self, module: ModuleType, name: str, value: Any, writer: FrameType) -> None:
        """With MISSING, it deletes."""
        is_by_student = writer.f_code.co_filename in self._files
        path = None if is_by_student else self.expected.get(module, {}).get(name)
        if path is None and value is MISSING:
            ModuleType.__delattr__(module, name)
        elif path is None:
            ModuleType.__setattr__(module, name, value)
        elif any(value is each for each in (MISSING, _real(path), _real(self._own_path(module, name)))):
            self._patched.pop((module.__name__, path), None)  # the patch is being undone
        else:
            self._patched[module.__name__, path] = value
        if not is_by_student:
            self._refresh()

    def forget(self) -> None:
        self._patched.clear()
        self._refresh()

    def _own_path(self, module: ModuleType, name: str) -> str:
        """Empty unless the student imported that name."""
        own = (each.path for each in self.imports if each.names is vars(module) and each.name == name)
        return next(own, "")

    def _may_stand_for(self, module: ModuleType, name: str, path: str) -> bool:
        """Not if the student uses the name for something unrelated. ``random`` may be ``random.random``."""
        own = self._own_path(module, name)
        return name not in vars(module) or own in _prefixes(path) or path in _prefixes(own)

    def _is_patched(self, home: str, path: str) -> bool:
        return any((home, each) in self._patched for each in _prefixes(path))

    def _value_of(self, home: str, path: str) -> Any:
        """As the code of the module ``home`` is to see it."""
        if (home, path) in self._patched:
            return self._patched[home, path]
        real, (parent, _, name) = _real(path), path.rpartition(".")
        if not self._is_patched(home, path):
            return real

        def now() -> Any:
            return getattr(self._value_of(home, parent), name, real)

        # A test may fill in its fake module after it has put that in place.
        is_function = callable(real) and not isinstance(real, type)
        return (lambda *args, **keywords: now()(*args, **keywords)) if is_function else now()

    def _refresh(self) -> None:
        for each in self.imports:
            now = self._value_of(each.module, each.path)
            # The student's code, or another patch, may have given the name a value of its own.
            if each.names.get(each.name) is each.value and now is not MISSING:
                each.names[each.name] = each.value = now


def _imports_of(module: ModuleType, importer: Importer) -> Iterator[_Import]:
    """Those of all the student's import statements that fit what this module holds."""
    statements = (each for each in importer.setbacks.statements if isinstance(each, ast.stmt))
    names = vars(module)
    for name, path in dict.fromkeys(imported_paths(statements, module.__package__ or "")):
        found = {key: f"{path}.{key}" for key in names if key[0] != "_"} if name == "*" else {name: path}
        for key, full in found.items():
            if key in names and names[key] is _real(full) and full != f"{module.__name__}.{key}":
                yield _Import(module.__name__, names, key, full, names[key])


def _imports_of_stand_ins() -> Iterator[_Import]:
    """Their source is not here, so each function or module is looked for by its own name."""
    for names, home in running_excerpts():
        for name, value in names.items():
            if isinstance(value, ModuleType):
                paths = [value.__name__]
            elif callable(value) and not name.startswith("__"):
                paths = [f"{module}.{getattr(value, '__name__', name)}" for module in sys.modules]
            else:
                continue
            found = (path for path in paths if _real(path) is value and not path.startswith("<"))
            yield from (_Import(home.get("__name__", ""), names, name, path, value) for path in found)


def _real(path: str) -> Any:
    """What a path leads to for everybody but the student, or MISSING."""
    parent, _, name = path.rpartition(".")
    module = sys.modules.get(parent)
    found = _get(module, "__dict__").get(name, MISSING) if isinstance(module, ModuleType) else MISSING
    return sys.modules.get(path, MISSING) if found is MISSING else found


def _prefixes(path: str) -> list[str]:
    """``os`` and ``os.path``, for ``os.path``."""
    parts = path.split(".")
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


def _modules_along(paths: Iterable[str]) -> list[ModuleType]:
    return [sys.modules[each] for path in paths for each in _prefixes(path) if each in sys.modules]
