"""Running the instructor's reference, checks and cases in this process, to work out the right answers."""

import inspect
import io
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.assignment.definitions import Cases
from grader.assignment.documents import Document, read_text
from grader.assignment.extraction import ChecksFile
from grader.assignment.importing import Modules, blame
from grader.assignment.random_cases import generator_for
from grader.assignment.reference_proxy import standing_for
from grader.assignment.rubric import Rubric
from grader.assignment.sources import TOYS, Sources
from grader.assignment.watchdog import Stuck, Watchdog
from grader.errors import RubricError
from grader.games.child import toys
from grader.games.child.adapter import Game
from grader.games.interface import Interface
from grader.games.judge.boards import Boards
from grader.games.planning.adapter import load_adapter, renames, toys_for, with_adapter, with_table
from grader.runner.work import Work

MOST_CASES = 20_000

# The assignment's modules are in sys.modules while it is being compiled.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Layer:
    """One rubric in a chain of rubrics that extend each other."""

    document: Document
    folder: Path | None
    """Its own reference folder."""
    checks: ChecksFile | None
    game: Interface
    """As far as this rubric."""


class _Watched(Work):
    """Notes which graded names the checks ask for."""

    touched: set[str]

    def __getitem__(self, name: str) -> Any:
        self.touched.add(self.own_name(name))
        return super().__getitem__(name)


class Reference:
    def __init__(self, rubric: Rubric, sources: Sources, seed: str, finder: Modules, watchdog: Watchdog):
        self._seed, self.watchdog, self._sources = seed, watchdog, sources
        self.paths = [*finder.paths.values(), *sources.checks.values()]
        helpers = _load_helpers(sources, finder)
        self.rules, self.rules_file = vars(helpers["states"]), sources.probes.get("states.py")
        if not callable(self.rules.get("read")):
            raise RubricError(f"{self.rules_file} must define the function read(value).")
        if not isinstance(forms := self.rules.get("FORMS", [id]), (list, tuple)) or not forms:
            raise RubricError(f"{self.rules_file}: FORMS must be a list of one or more functions.")
        self.read_board: Callable[[Any], Any] = self.rules["read"]
        self.layers, adapter = _layers(rubric, sources, finder.paths.keys() - helpers.keys())
        found = _find_definitions(rubric, sources)
        self.game = _whole_interface(self.layers, found)
        self.toys = toys_for(self.game)
        if self.toys:
            helpers["toys"] = sys.modules["toys"] = ModuleType("toys")
            exec(self.toys, vars(helpers["toys"]))
        self.modules = [__import__(file.removesuffix(".py")) for file in sources.solution]
        self.work = _Watched(found, self.modules, helpers, self.game, adapter)
        self.work.touched = set()
        self.boards = Boards(sources.probe_texts["states.py"], self.game)
        self.makers: dict[str, FunctionType] = {}
        """The public functions of cases.py, by name."""
        self.made: dict[object, list[Any]] = {}
        self.readings: dict[Any, list[list[Any]]] = {}
        """For each board that a case has given them for."""
        self.sound_boards: set[str] = set()

    def load_cases(self) -> None:
        self.makers = {
            name: value
            for module in map(__import__, self._sources.case_modules)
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
        if isinstance(source, FunctionType) and source.__module__ in self._sources.case_modules:
            return self.makers.get(source.__name__, source)
        return source

    def cases(self, source: Cases, where: str) -> list[Any]:
        self.watchdog.restart()
        source = self.maker(source)
        key = source if callable(source) else id(source)
        if key not in self.made:
            made = self._call(source) if callable(source) else source
            self.made[key] = list(islice(made, MOST_CASES + 1)) if isinstance(made, Iterable) else []
        where = where_is(source) if isinstance(source, FunctionType) else where
        if not self.made[key]:
            raise RubricError(f"{where} must give a list of one or more cases.")
        if len(self.made[key]) > MOST_CASES:
            raise RubricError(f"{where} gives more than the limit of {MOST_CASES} cases.")
        return self.made[key]

    def _call(self, maker: Callable[..., Any]) -> Any:
        takes_random = bool(inspect.signature(maker).parameters)
        return maker(generator_for(self._seed, getattr(maker, "__name__", ""))) if takes_random else maker()


def where_is(function: Callable[..., Any]) -> str:
    code = inspect.unwrap(function).__code__
    return f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name}()"


def _load_helpers(sources: Sources, finder: Modules) -> dict[str, ModuleType]:
    """As the student's process does: in order, and before any solution."""
    helpers: dict[str, ModuleType] = {"toys": toys}
    for name in (file.removesuffix(".py") for file in (*sources.given, *sources.probes) if file != TOYS):
        finder.withheld = finder.paths.keys() - {name}
        helpers[name] = __import__(name)
    finder.withheld = ()
    if "states" not in helpers:
        helpers["states"] = ModuleType("states")
        exec(sources.probe_texts["states.py"], vars(helpers["states"]))
    return helpers


def _layers(rubric: Rubric, sources: Sources, secret: set[str]) -> tuple[list[Layer], type[Game]]:
    layers, game, adapter = [], Interface(), Game
    for document, folder in zip(rubric.documents, rubric.own_references, strict=True):
        file = (
            ChecksFile(sources.checks[folder], secret, {"Game": Game.__module__})
            if folder in sources.checks
            else None
        )
        if file and (own := load_adapter(file)):
            before, game = game, with_adapter(game, own, file)
            adapter = adapter if game.code == before.code else own
        game = with_table(game, document.data.get("game", {}))
        layers.append(Layer(document, folder, file, game))
    return layers, adapter


def _find_definitions(rubric: Rubric, sources: Sources) -> dict[str, tuple[ModuleType, str]]:
    found = {}
    for file, names in rubric.data["files"].items():
        module = __import__(file.removesuffix(".py"))
        defined = [name for name, value in vars(module).items() if callable(value)]
        lacking = [name for name in names if not callable(getattr(module, name, None))]
        rubric.must_be_among(
            ["files", file], f"definition in {sources.solution[file]} called", lacking, defined
        )
        found.update({name: (module, name) for name in names})
    return found


def _whole_interface(layers: list[Layer], found: dict[str, tuple[ModuleType, str]]) -> Interface:
    """The last layer's, with what the earlier ones and the reference add to it."""
    game = layers[-1].game
    renamed = {old: new for layer in layers if layer.checks for old, new in renames(layer.game, game).items()}
    tree = getattr(*found[game.tree]) if game.tree in found else None
    parameters = list(inspect.signature(tree).parameters.values()) if isinstance(tree, type) else []
    takes_children = len(parameters) == 2 and parameters[1].name in (game.children, "children", "moves")
    return replace(game, renamed=renamed, tree_takes_children=takes_children)


@contextmanager
def running(rubric: Rubric, sources: Sources, seed: str) -> Iterator[Reference]:
    """Anything that the instructor's code raises inside the block becomes a RubricError with its line."""
    paths, limits = sources.modules, rubric.data.get("limits", {})
    # A dropped part may import from a file that was since replaced. That matters only if it is called.
    finder = Modules(
        paths, [file.removesuffix(".py") for file in sources.solution] if rubric.data["drop"] else []
    )
    with _ONE_AT_A_TIME, redirect_stdout(io.StringIO()):
        displaced = {name: sys.modules.pop(name, None) for name in (*paths, "toys", "checks")}
        sys.modules["toys"] = toys
        sys.meta_path.insert(0, finder)
        keyboard, sys.stdin = sys.stdin, io.StringIO()
        watchdog = Watchdog(**{key: limits[key] for key in ("cpu_seconds", "memory_mb") if key in limits})
        try:
            with ExitStack() as stack:
                stack.enter_context(watchdog)
                reference = Reference(rubric, sources, seed, finder, watchdog)
                stack.enter_context(standing_for(reference.work))
                reference.load_cases()
                yield reference
        except (RubricError, KeyboardInterrupt):
            raise
        except BaseException as error:
            stuck = f"this code {watchdog.reason}. Does it ever finish?" if isinstance(error, Stuck) else ""
            theirs = [*paths.values(), *sources.checks.values()]
            raise blame(error, theirs, str(rubric.documents[-1].path), stuck) from error
        finally:
            sys.stdin = keyboard
            sys.meta_path.remove(finder)
            for name, module in displaced.items():
                sys.modules.pop(name, None)
                if module:
                    sys.modules[name] = module
