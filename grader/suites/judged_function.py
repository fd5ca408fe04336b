"""Working out which function a test judges, so that the marking rule needs nothing from its author."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.model.module_names import is_script
from grader.model.stubs import is_idle
from grader.source.names import mentioned_names
from grader.source.slicing import Names, needed_names
from grader.source.statements import FUNCTIONS

Function = ast.FunctionDef | ast.AsyncFunctionDef

# The special methods by which a test looks at an object, whatever it is testing.
_OBSERVER = re.compile(r"__(str|repr|format|eq|ne|hash|len|bool|iter|contains|getitem)__")


def functions_in(module: ast.Module) -> Iterator[tuple[str, Function]]:
    """By the names that checks use: ``winner``, ``Stack.push``, and ``Stack`` for the constructor."""
    for node in module.body:
        if isinstance(node, FUNCTIONS):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            for member in (each for each in node.body if isinstance(each, FUNCTIONS)):
                yield f"{node.name}.{member.name}".removesuffix(".__init__"), member


def does_work(function: Function) -> bool:
    return not all(is_idle(ast.unparse(statement)) for statement in function.body)


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


class GradedFunctions:
    """Those that the reference has and the skeleton leaves to the student, and then the programs."""

    def __init__(self, solution: Mapping[str, str], skeleton: Mapping[str, str], wanted: Collection[str]):
        handed_out = {name: node for text in skeleton.values() for name, node in _parsed(text)}
        self.names: list[str] = []
        self._constructors: set[str] = set()
        self._properties: set[str] = set()
        mentions: dict[str, set[str]] = {}
        for name, node in (each for text in solution.values() for each in _parsed(text)):
            mentions[name] = mentioned_names(node)
            if node.name == "__init__":
                self._constructors.add(name)
            if any(ast.unparse(each).endswith("property") for each in node.decorator_list):
                self._properties.add(name)
            is_task = (
                _steps(handed_out[name]) != _steps(node) if name in handed_out else not is_private(node.name)
            )
            if is_task and does_work(node) and name.partition(".")[0] in wanted and name not in self.names:
                self.names.append(name)
        for file in filter(is_script, wanted):
            self.names.append(file)
            mentions[file] = mentioned_names(ast.parse(solution[file]))
        # The type of ``x`` in ``x.push()`` is not known, so that counts as a use of every ``push``.
        self._uses = [
            Names({name}, {other for other in mentions if other.rpartition(".")[2] in mentioned})
            for name, mentioned in mentions.items()
        ]

    def place_of(self, name: str) -> int:
        """In the solution's order. A constant comes before any function."""
        return self.names.index(name) if name in self.names else -1

    def is_constructor(self, name: str) -> bool:
        return name in self._constructors

    def only_made(self, called: Collection[str]) -> str:
        """The class, if these calls do no more than make an object of it and read its properties."""
        others = [name for name in called if name not in self._properties]
        return others[0] if len(others) == 1 and self.is_constructor(others[0]) else ""

    def reached_by(self, names: Collection[str]) -> list[str]:
        """Those that code which mentions these names may call, directly or through other functions."""
        mentioned = (
            name for each in self._uses for name in each.provides if name.rpartition(".")[2] in names
        )
        reached = needed_names(mentioned, self._uses)
        return [name for name in self.names if name in reached]

    def judged_by(self, test: str, called: Sequence[str]) -> str:
        """``called`` are those that the test itself calls on the reference, the last call last.

        One that the test's name mentions wins, then one that its class's name does. Those that tests use in
        passing come last. Then it is the one that builds on most of the others, and then the last called.
        """
        *classes, own = test.partition("[")[0].split("::")[1:]
        candidates = called or self.names[::-1]
        for_making = needed_names(self._constructors.intersection(called), self._uses) - self._constructors

        def rank(name: str) -> tuple[object, ...]:
            short = name.removesuffix(".py").rpartition(".")[2]
            # Nearly every test of a class makes an instance, and many compare or measure it in passing.
            is_constructor = name in self._constructors
            if is_constructor:
                short = next((word for word in ("init", "constructor") if _mention(own, word)), "")
            is_main = not is_constructor and not short.startswith("__")
            builds_on = len(needed_names([name], self._uses).intersection(called))
            # A plain function that the constructor uses is called to work out what the object should hold.
            is_yardstick = "." not in name and name in for_making
            return (
                _mention(own, short),
                _mention("_".join(classes), short),
                not is_yardstick,
                is_main,
                not is_constructor,
                not _OBSERVER.fullmatch(short),
                builds_on,
            )

        return max(reversed(candidates), key=rank, default="")


def _steps(function: Function) -> list[str]:
    """A course's stub may do anything, so only a difference from the solution shows that it is one."""
    return [step for step in map(ast.unparse, function.body) if not is_idle(step)]


def _parsed(text: str) -> Iterator[tuple[str, Function]]:
    try:
        return functions_in(ast.parse(text))
    except SyntaxError:  # a skeleton may be left unfinished on purpose
        return iter(())


def _mention(text: str, name: str) -> tuple[int, int]:
    """Greater the earlier the name comes in the text, and then the longer it is. Zeros if it is not there."""
    words, wanted = _words(text), _words(name)
    if not wanted:
        return 0, 0
    if name.startswith("__") and len(wanted[0]) > 2:  # it is short for a word, as __sub__ is for "subtract"
        words = [word[: len(wanted[0])] for word in words]
    for at in range(len(words)):
        if words[at : at + len(wanted)] == wanted:
            return len(words) - at, len(wanted)
    return 0, 0


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", name)]
