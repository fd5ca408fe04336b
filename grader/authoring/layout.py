"""How a course's folder is laid out: where its modules are imported from, and where its tests are."""

import ast
import posixpath
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from grader.assignment.documents import MOST_BYTES
from grader.errors import UsageError
from grader.intake.scan import scan
from grader.model.module_names import absolute_name, packages_around, top_name
from grader.suites.discovery import files_with_tests
from grader.suites.files import serves_tests
from grader.suites.settings import read_settings

_NOT_CODE = ("__init__.py", "__main__.py", "setup.py", "noxfile.py")
_NOT_THE_SOLUTION = ("solutions", "build", "dist", "docs")


class Layout:
    """Every path is within the folder. A *root* is a folder that imports start from, such as ``src``."""

    def __init__(self, folder: Path, paths: Collection[str], given: Collection[str]) -> None:
        self._folder, self.settings = folder, read_settings(folder)
        paths = [path for path in paths if path.partition("/")[0] not in _NOT_THE_SOLUTION or path in given]
        self.tests = files_with_tests({path: folder / path for path in paths}, self.settings)
        """Each with the reason why it is not run, if it is not."""
        self._python = [path for path in paths if path.endswith(".py")]
        self._roots = self._find_roots()
        self._homes = self._find_homes(given)
        self.modules = self._find_modules(given)
        """The Python files that can be imported and are no tests, each by the path that its name spells."""

    def place(self, path: str) -> str:
        """``nimlib/rules.py`` for ``src/nimlib/rules.py``."""
        return path.removeprefix(max((root for root in self._roots if path.startswith(root)), key=len))

    def is_beside_tests(self, path: str) -> bool:
        if path in self.tests or ("/" in path and self._top(path) in self._homes):
            return True
        # A solution may keep data in a folder of any name.
        holders = {posixpath.dirname(test) for test in self.tests}
        return serves_tests(path) and (path.endswith(".py") or not holders.isdisjoint(packages_around(path)))

    def _find_roots(self) -> list[str]:
        """The settings' ``pythonpath``, ``src``, and wherever else alone has a module that a test imports."""
        roots = [""]
        for entry in map(posixpath.normpath, self.settings.words("pythonpath")):
            if entry.startswith(("/", "..")):
                problem = f"its pythonpath has {entry}, which is outside {self._folder}"
                raise UsageError(f"{self._folder / self.settings.file}: {problem}. Move that code inside.")
            if entry != "." and not serves_tests(f"{entry}/"):
                roots.append(f"{entry}/")
        if "src" not in self._imported_by(self._python):
            roots.append("src/")
        code = [path for path in self._python if path not in self.tests and not serves_tests(path)]
        for name in sorted(self._imported_by(self.tests) - sys.stdlib_module_names):
            holders = {
                f"/{path}".partition(ending)[0][1:] + "/"
                for path in code
                for ending in (f"/{name}.py", f"/{name}/__init__.py")
                if f"/{path}".endswith(ending)
            }
            is_found = any(top_name(path.removeprefix(root)) == name for path in code for root in roots)
            is_beside = any(f"{posixpath.dirname(test)}/" in holders for test in self.tests)
            if len(holders) == 1 and not is_found and not is_beside:
                roots += [holder for holder in holders if f"{holder}__init__.py" not in self._python]
        return roots

    def _find_homes(self, given: Collection[str]) -> set[str]:
        """The outermost folders that hold tests, but for a package of the solution that has its own."""
        code = [path for path in self._python if path not in self.tests and not serves_tests(path)]
        packages = {self._top(path) for path in code if self._is_module(path)} | self._imported_by(self.tests)
        packages &= {self._top(path) for path in code}
        homes = {self._top(path) for path in self.tests if "/" in self.place(path)}
        # Tests that lie among other modules make those their helpers, unless there is no other solution.
        mixed = {self._top(path) for path in self.tests if not serves_tests(posixpath.dirname(path) + "/")}
        others = [path for path in code if self._top(path) not in homes and path not in given]
        others = [path for path in others if self._is_module(path) and self._defines_something(path)]
        if others:
            packages -= mixed - self._imported_by(others)
        return homes - packages

    def _top(self, path: str) -> str:
        return top_name(self.place(path))

    def _find_modules(self, given: Collection[str]) -> dict[str, str]:
        """A folder with no ``__init__.py`` is a package only if something imports it."""
        code = [path for path in self._python if not self.is_beside_tests(path)]
        found = [path for path in code if self._is_module(path) or path in given]
        users = [*found, *(path for path in self._python if path not in code)]
        while users:
            names = self._imported_by(users)
            users = [path for path in code if path not in found and self._top(path) in names]
            found += users
        modules: dict[str, str] = {}
        for path in filter(found.__contains__, code):
            if (other := modules.setdefault(self.place(path), path)) != path:
                raise UsageError(
                    f"{self._folder / path} is imported by the same name as {other}. Remove one."
                )
        return modules

    def _is_module(self, path: str) -> bool:
        """Whether it lies in a root, or in a package there that has an ``__init__.py``."""
        place = self.place(path)
        if "/" not in place:
            return place not in _NOT_CODE
        return f"{path.removesuffix(place)}{packages_around(place)[0]}/__init__.py" in self._python

    def _defines_something(self, path: str) -> bool:
        bindings = scan(self._text(path)).bindings.values()
        return any(each.lines[0].defined_name for found in bindings for each in found)

    def _imported_by(self, paths: Iterable[str]) -> set[str]:
        """The outermost names. A file with a syntax error is reported later, if it is needed."""
        imports = (each for path in paths for each in scan(self._text(path)).imports)
        return {each.module.partition(".")[0] for each in imports}

    def _text(self, path: str) -> str:
        file = self._folder / path
        return file.read_text("utf-8-sig", "replace") if file.stat().st_size <= MOST_BYTES else ""


def imported_modules(tree: ast.AST, place: str) -> Iterator[str]:
    """The full name of each module that a file may import. What it takes from a package may be one."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = absolute_name("." * node.level + (node.module or ""), place)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))
