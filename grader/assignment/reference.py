"""Running the instructor's reference, checks and cases in this process, to work out the right answers."""

import inspect
import io
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.assignment.definitions import Cases
from grader.assignment.documents import Document, read_text
from grader.assignment.extraction import ChecksFile
from grader.assignment.importing import Modules, blame, compiled
from grader.assignment.random_cases import generator_for
from grader.assignment.reference_proxy import standing_for
from grader.assignment.rubric import Rubric
from grader.assignment.sources import Sources
from grader.assignment.watchdog import Stuck, Watchdog
from grader.errors import RubricError
from grader.model.domain import InPlanning
from grader.model.module_names import is_package_main, is_script, module_name, top_name
from grader.runner import counted_clock
from grader.runner.helpers import Helpers
from grader.runner.programs import Program
from grader.runner.timed_cases import Timing
from grader.runner.work import Work

MOST_CASES = 20_000

# The assignment's modules are in sys.modules while it is being compiled.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Layer:
    """One rubric in a chain of rubrics that extend each other."""

    position: int
    document: Document
    folder: Path | None
    """Its own reference folder."""
    checks: ChecksFile | None


class _Watched(Work):
    """Notes which graded names the checks ask for."""

    touched: set[str]

    def __getitem__(self, name: str) -> Any:
        self.touched.add(self.own_name(name))
        return super().__getitem__(name)


class Reference:
    def __init__(
        self,
        rubric: Rubric,
        sources: Sources,
        seed: str,
        domain: type[InPlanning],
        finder: Modules,
        helpers: Helpers,
        watchdog: Watchdog,
    ) -> None:
        self.rubric = rubric
        self.sources = sources
        self.watchdog = watchdog
        self.seed = seed
        self.paths = sources.paths
        seconds = rubric.data.get("limits", {}).get("move_seconds")
        self.timing = Timing(seconds, set(map(str, sources.solution.values()))) if seconds else None
        """For the bodies that take ``time_left``, if the rubric has the counted clock."""
        self.helpers = helpers
        helpers.update(domain.modules)
        helpers.update(_load_probes(sources, finder))
        secret = {name.partition(".")[0] for name in finder.paths.keys() - helpers.keys()}
        secret -= set(map(top_name, sources.given))
        self.layers = []
        for position, (document, folder) in enumerate(
            zip(rubric.documents, rubric.own_references, strict=True)
        ):
            file = (
                ChecksFile(sources.checks[folder], secret, domain.child_names)
                if folder in sources.checks
                else None
            )
            self.layers.append(Layer(position, document, folder, file))
        self.found = _find_definitions(rubric, sources, self.timing is not None)
        self.domain = domain(self)
        for file_name, text in self.domain.rewritten.items():
            name = file_name.removesuffix(".py")
            self.helpers[name] = sys.modules[name] = ModuleType(name)
            exec(text, vars(self.helpers[name]))
        imported = (file for file in sources.solution if rubric.data["files"].get(file) != [file])
        modules = [import_module(module_name(file)) for file in imported if not is_package_main(file)]
        self.work = _Watched(
            self.found, modules, self.helpers, self.domain.renamed, self.domain.beside_reference
        )
        self.work.touched = set()
        self.withdrawn: set[str] = set()
        """The graded names that students no longer write. A case that needs one is left out."""
        self._makers: dict[str, FunctionType] = {}
        """The public functions of cases.py, by name."""
        self._made: dict[object, list[Any]] = {}

    def is_value(self, name: str) -> bool:
        """Whether a graded name is a constant, or a class of exceptions with no code of its own."""
        thing = self.work.as_handed_in(name)
        if isinstance(thing, type) and issubclass(thing, BaseException):
            return not any(isinstance(member, FunctionType) for member in vars(thing).values())
        return not callable(thing) and not is_script(name)

    def load_cases(self) -> None:
        self._makers = {
            name: value
            for module in map(__import__, self.sources.case_modules)
            for name, value in vars(module).items()
            if isinstance(value, FunctionType) and not name.startswith("_")
            if value.__module__ == module.__name__
        }

    def load_checks(self, file: ChecksFile) -> dict[str, Any]:
        """The names that a checks.py defines."""
        self.watchdog.restart()
        module = sys.modules["checks"] = ModuleType("checks")
        module.__file__ = str(file.path)
        exec(compile(read_text(file.path), module.__file__, "exec", dont_inherit=True), vars(module))
        return vars(module)

    def maker(self, source: Cases) -> Cases:
        """A function of cases.py gives way to one of the same name in a rubric that extends its own."""
        if isinstance(source, FunctionType) and source.__module__ in self.sources.case_modules:
            return self._makers.get(source.__name__, source)
        return source

    def cases(self, source: Cases, where: str) -> list[Any]:
        self.watchdog.restart()
        source = self.maker(source)
        key = source if callable(source) else id(source)
        if key not in self._made:
            made = self._call(source) if callable(source) else source
            self._made[key] = list(islice(made, MOST_CASES + 1)) if isinstance(made, Iterable) else []
        where = where_is(source) if isinstance(source, FunctionType) else where
        if not self._made[key]:
            raise RubricError(f"{where} must give a list of one or more cases.")
        if len(self._made[key]) > MOST_CASES:
            raise RubricError(f"{where} gives more than the limit of {MOST_CASES} cases.")
        return self._made[key]

    def _call(self, maker: Callable[..., Any]) -> Any:
        takes_random = bool(inspect.signature(maker).parameters)
        return maker(generator_for(self.seed, getattr(maker, "__name__", ""))) if takes_random else maker()


def where_is(function: Callable[..., Any]) -> str:
    code = inspect.unwrap(function).__code__
    return f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name}()"


def _load_probes(sources: Sources, finder: Modules) -> dict[str, ModuleType]:
    """As the student's process does: in order, and before any solution."""
    probes = {}
    for name in map(module_name, sources.probes):
        finder.withheld = finder.paths.keys() - {name}
        probes[name] = import_module(name)
    finder.withheld = ()
    return probes


def _find_definitions(
    rubric: Rubric, sources: Sources, is_counted: bool
) -> dict[str, tuple[ModuleType, str]]:
    found = {}
    for file, listed in rubric.data["files"].items():
        if file in listed:
            execute = partial(exec, compiled({file: sources.solution[file]}, is_counted)[file])
            modules = list(map(module_name, sources.solution))
            found[file] = Program(file, str(sources.solution[file]), execute, modules).place()
        if not (names := [name for name in listed if name != file]):
            continue
        module = import_module(module_name(file))
        defined = [name for name, value in vars(module).items() if not isinstance(value, ModuleType)]
        lacking = [name for name in names if not hasattr(module, name)]
        rubric.must_be_among(
            ["files", file], f"definition in {sources.solution[file]} called", lacking, defined
        )
        found.update({name: (module, name) for name in names})
    return found


@contextmanager
def running(rubric: Rubric, sources: Sources, seed: str, domain: type[InPlanning]) -> Iterator[Reference]:
    """Anything that the instructor's code raises inside the block becomes a RubricError with its line."""
    limits = rubric.data.get("limits", {})
    is_counted = "move_seconds" in limits
    # A dropped part may import from a file that was since replaced. That matters only if it is called.
    ungraded = list(map(module_name, sources.solution)) if rubric.data["drop"] else []
    finder = Modules(sources, ungraded, list(map(module_name, filter(is_script, rubric.wanted))), is_counted)
    with _ONE_AT_A_TIME, redirect_stdout(io.StringIO()):
        ours = {*finder.paths, *finder.folders, *domain.modules, "checks"}
        displaced = {name: sys.modules.pop(name, None) for name in ours}
        sys.modules.update(domain.modules)
        keyboard, sys.stdin = sys.stdin, io.StringIO()
        watchdog = Watchdog(**{key: limits[key] for key in ("cpu_seconds", "memory_mb") if key in limits})
        try:
            with ExitStack() as stack:
                if sources.data:
                    # The reference may open its data by a relative path, as it does in a child.
                    stack.callback(os.chdir, Path.cwd())
                    os.chdir(sources.data_folder)
                if is_counted:
                    stack.enter_context(counted_clock.installed())
                helpers = Helpers(compiled(sources.own_given, is_counted), roots=sources.given_roots)
                stack.enter_context(helpers.installed())
                sys.meta_path.insert(0, finder)
                stack.callback(sys.meta_path.remove, finder)
                stack.enter_context(watchdog)
                reference = Reference(rubric, sources, seed, domain, finder, helpers, watchdog)
                stack.enter_context(standing_for(reference.work))
                reference.load_cases()
                yield reference
        except (RubricError, KeyboardInterrupt):
            raise
        except BaseException as error:
            stuck = f"this code {watchdog.reason}. Does it ever finish?" if isinstance(error, Stuck) else ""
            raise blame(error, sources.paths, str(rubric.documents[-1].path), stuck) from error
        finally:
            sys.stdin = keyboard
            for name, module in displaced.items():
                sys.modules.pop(name, None)
                if module:
                    sys.modules[name] = module
