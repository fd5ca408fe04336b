"""Running the instructor's reference and cases in this process, to work out the right answers."""

import io
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import ModuleSpec
from pathlib import Path
from random import Random
from traceback import walk_tb
from types import ModuleType
from typing import Any

from grader.assignment.documents import read_text
from grader.assignment.rubric import Rubric
from grader.assignment.sources import TOYS, Sources
from grader.child import toys
from grader.child.work import Work
from grader.errors import RubricError
from grader.model.text import one_line

DEFAULT_SEED = "game-grader"

# The assignment's modules are in sys.modules while it is being compiled.
_ONE_AT_A_TIME = threading.RLock()

Case = dict[str, Any]


class _Modules:
    """A finder and loader that serves the assignment's files under their own names, and writes no bytecode."""

    def __init__(self, paths: dict[str, Path]) -> None:
        self.paths = paths

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.paths else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = str(self.paths[module.__name__])
        exec(
            compile(read_text(Path(module.__file__)), module.__file__, "exec", dont_inherit=True),
            vars(module),
        )


class Reference:
    def __init__(self, rubric: Rubric, sources: Sources, seed: str) -> None:
        def module(file: str) -> ModuleType:
            return __import__(file.removesuffix(".py"))

        self._seed = seed
        helpers = {
            file.removesuffix(".py"): module(file)
            for file in (*sources.given, *sources.probes)
            if file != TOYS
        }
        if "states" not in helpers:
            helpers["states"] = ModuleType("states")
            exec(sources.probe_texts["states.py"], vars(helpers["states"]))
        for name in ("read", "FORMS"):
            if not hasattr(helpers["states"], name):
                raise RubricError(f"{sources.probes['states.py']} does not define {name}.")
        self.read_board: Callable[[Any], Any] = helpers["states"].read
        found = {}
        for file, names in rubric.data.get("files", {}).items():
            defined = [name for name, value in vars(module(file)).items() if callable(value)]
            rubric.must_be_among(
                ["files", file], f"definition in {sources.solution[file]} called", names, defined
            )
            found.update({name: (module(file), name) for name in names})
        self.work = Work(found, [module(file) for file in sources.solution], helpers, rubric.game)
        self.namespace = self.work.namespace(list(found))
        self.makers: dict[str, Callable[[Random], Any]] = {
            name: value
            for number in range(len(sources.cases))
            for name, value in vars(module(_cases_name(number))).items()
            if type(value) is type(module) and not name.startswith("_")
        }
        self._cases: dict[str, list[Case]] = {}

    def cases(self, name: str) -> list[Case]:
        if name not in self._cases:
            self._cases[name] = list(self.makers[name](Random(f"{self._seed}:{name}")))
        return self._cases[name]


def _cases_name(number: int) -> str:
    return f"cases{number or ''}"


@contextmanager
def running(rubric: Rubric, sources: Sources, seed: str | None) -> Iterator[Reference]:
    """Anything that the instructor's code raises inside the block becomes a RubricError with its line."""
    files = {**sources.solution, **sources.given, **sources.probes}
    paths = {path.stem: path for folder in rubric.references for path in folder.glob("*.py")}
    paths |= {file.removesuffix(".py"): path for file, path in files.items()}
    paths |= {_cases_name(number): path for number, path in enumerate(sources.cases)}
    finder = _Modules(paths)
    with _ONE_AT_A_TIME, redirect_stdout(io.StringIO()):
        displaced = {name: sys.modules.pop(name, None) for name in (*paths, "toys")}
        sys.modules["toys"] = toys
        sys.meta_path.insert(0, finder)
        try:
            yield Reference(
                rubric, sources, str(rubric.data.get("seed", DEFAULT_SEED) if seed is None else seed)
            )
        except (RubricError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise blame(error, paths, rubric) from error
        finally:
            sys.meta_path.remove(finder)
            for name, module in displaced.items():
                sys.modules.pop(name, None)
                if module:
                    sys.modules[name] = module


def blame(error: BaseException, paths: dict[str, Path], rubric: Rubric) -> RubricError:
    theirs = set(map(str, paths.values()))
    places = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 1))
        text = error.msg
    where = [f"{file}, line {line}" for file, line in places if file in theirs] or [
        str(rubric.documents[-1].path)
    ]
    doing = "".join(f" ({note})" for note in getattr(error, "__notes__", [])[:1])
    return RubricError(one_line(f"{where[-1]}: {type(error).__name__}: {text}{doing}", 600))
