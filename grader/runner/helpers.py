"""The course's own modules beside the work: the given files, the probes and what the domain builds in."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType
from typing import Any

from grader.model.module_names import module_name, packages_around

Run = Callable[[CodeType, dict[str, Any]], None]


class Helpers(dict[str, ModuleType]):
    """Those that are loaded, by name, and a finder for ``sys.meta_path``.

    A given file is loaded when it is first imported or looked up here. So it may import the student's
    work, and one that grading has no use for, such as a window to play in, never runs. The finder of the
    work must come first, since a package of the work may have given files in it.
    """

    def __init__(
        self, given: Mapping[str, CodeType], run: Run = exec, roots: Mapping[str, object] | None = None
    ) -> None:
        """Both are by a file's path. ``roots`` has where that starts, if not in the working folder."""

        def place(file: str, path: str) -> str:
            return os.path.abspath(os.path.join(str(roots[file]) if roots else "", path))

        self._given = {
            module_name(file): _Loader(module_name(file), place(file, file), code, run)
            for file, code in given.items()
        }
        self._folders = {
            module_name(folder): place(file, folder) for file in given for folder in packages_around(file)
        }

    @property
    def _names(self) -> set[str]:
        return {*self._given, *self._folders}

    def __contains__(self, name: object) -> bool:
        return name in self._given or super().__contains__(name)

    def __missing__(self, name: str) -> ModuleType:
        if name not in self._given:
            raise KeyError(name)
        return self.setdefault(name, import_module(name))

    def holder_of(self, name: str) -> ModuleType | None:
        """The first that has a global of this name."""
        likely = [module for module, loader in self._given.items() if name in loader.code.co_names]
        return next((self[module] for module in (*likely, *self) if hasattr(self[module], name)), None)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if loader := self._given.get(name):
            return spec_from_file_location(name, loader.path, loader=loader)
        return folder_spec(name, self._folders[name]) if name in self._folders else None

    def install(self) -> dict[str, ModuleType]:
        """Let the given files win over any module of the same name. Gives those that they displace."""
        sys.meta_path.insert(0, self)
        return {name: sys.modules.pop(name) for name in self._names if name in sys.modules}

    def uninstall(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        for name in self._names:
            sys.modules.pop(name, None)

    @contextmanager
    def installed(self) -> Iterator[None]:
        displaced = self.install()
        try:
            yield
        finally:
            self.uninstall()
            sys.modules.update(displaced)


def folder_spec(name: str, folder: str) -> ModuleSpec:
    """For a package that has no ``__init__.py``."""
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [folder]
    return spec


class _Loader(SourceFileLoader):
    """Finds a package's data as Python's own loader does, but has the code already."""

    def __init__(self, name: str, path: str, code: CodeType, run: Run) -> None:
        super().__init__(name, path)
        self.code, self._run = code, run

    def get_code(self, fullname: str) -> CodeType:
        return self.code

    def exec_module(self, module: ModuleType) -> None:
        self._run(self.code, vars(module))
