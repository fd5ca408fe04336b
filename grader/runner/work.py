"""A loaded submission, as the observers see it. A check or a probe gets this as ``work``."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from numbers import Integral, Number
from types import ModuleType
from typing import Any

from grader.model.domain import InChild
from grader.model.messages import CrashKind, crash_report
from grader.runner import signals
from grader.runner.attributes import MISSING, sketch, stored
from grader.runner.helpers import Helpers
from grader.runner.values import CONTAINERS, pack


class Work:
    Fault = signals.Fault
    fault = staticmethod(signals.fail)
    excuse = staticmethod(signals.skip)

    def __init__(
        self,
        found: Mapping[str, tuple[ModuleType, str] | None],
        modules: list[ModuleType],
        helpers: Helpers,
        renamed: Mapping[str, str],
        make_domain: Callable[["Work"], InChild],
        texts: Mapping[str, str] | None = None,
    ) -> None:
        """``found`` has each wanted name's module and spelling. ``helpers`` are given files and probes."""
        self._found = found
        self._replacements: dict[str, Any] = {}
        self._places_of: dict[str, list[tuple[Any, str]]] = {}
        self.modules = modules
        self.helpers = helpers
        self.renamed = renamed
        self.texts = texts or {}
        """For each wanted name, the text of the student's file that holds it."""
        self.kept: list[Any] = []
        """Objects held until the end, so that a cache keyed by ``id`` never meets an id twice."""
        self.until_observed = ExitStack()
        """What is entered here is left when the current case has been observed."""
        self.uses_stand_ins = False
        self.domain = make_domain(self)

    def __getattr__(self, name: str) -> Any:
        """What the domain adds, such as ``work.Node``."""
        if name != "domain" and name in self.domain.on_work:
            return getattr(self.domain, name)
        raise AttributeError(f"work has no attribute {name!r}", name=name, obj=self)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.domain.on_work]

    def __getitem__(self, name: str) -> Any:
        """The student's function or class of this name, or what replaces it."""
        name = self.own_name(name)
        if name in self._replacements:
            return self._replacements[name]
        if not (place := self._found.get(name)):
            raise signals.Undefined(name, crash_report(CrashKind.UNWRITTEN, type="NameError"))
        return getattr(*place)

    def as_handed_in(self, name: str) -> Any:
        """What the student's module has under this name, or None."""
        place = self._found.get(name)
        return getattr(*place) if place else None

    def home_of(self, name: str) -> dict[str, Any]:
        """The globals of the module that defines it, or else of the first that defines any graded name."""
        places = [self._found.get(name), *self._found.values()]
        return next((vars(place[0]) for place in places if place), {})

    def is_replaced(self, name: str) -> bool:
        return name in self._replacements

    @property
    def wanted(self) -> list[str]:
        return list(self._found)

    def own_name(self, name: str) -> str:
        """What this course calls a function that an inherited check names."""
        return name if name in self._found else self.renamed.get(name, name)

    def spelling(self, name: str) -> str:
        """The accepted spelling under which the student defined a wanted name."""
        place = self._found.get(self.own_name(name))
        return place[1] if place else name

    def is_wanted(self, name: str) -> bool:
        return self.own_name(name) in self._found

    def ungraded(self, name: str) -> Any:
        """A constant or a helper from any of the student's modules."""
        homes = [place[0] for place in self._found.values() if place]
        holder = next((module for module in (*homes, *self.modules) if hasattr(module, name)), None)
        return getattr(holder, name) if holder else self[name]

    def function(self, name: str) -> Any:
        """The student's function of this name, or else that of a given file."""
        if self.is_wanted(name):
            return self[name]
        return getattr(self.helpers.holder_of(name), name, None) or self.ungraded(name)

    def beside(self, function: str, name: str, default: Any = None) -> Any:
        """A global, such as a constant, from the module in which ``function`` was defined."""
        defined, place = self[function], self._found.get(self.own_name(function))
        return getattr(defined, "__globals__", vars(place[0]) if place else {}).get(name, default)

    @contextmanager
    def replaced(self, **replacements: Any) -> Iterator[None]:
        """Put other objects in place of the student's, in all of their modules."""
        before, undo = dict(self._replacements), []
        try:
            for name, replacement in replacements.items():
                undo += self.replace(name, replacement)
            yield
        finally:
            self._replacements = before
            for owner, key, held in reversed(undo):
                if held is not MISSING:
                    setattr(owner, key, held)
                elif key in vars(owner):
                    delattr(owner, key)

    def replace(self, name: str, replacement: Any) -> list[tuple[Any, str, Any]]:
        """Replace a global or a ``Class.method``. Gives each place that was changed, and what it held."""
        name = self.own_name(name)
        changed = [(owner, key, vars(owner).get(key, MISSING)) for owner, key in self._places(name)]
        for owner, key, _ in changed:
            setattr(owner, key, replacement)
        self._replacements[name] = replacement
        return changed

    def _places(self, name: str) -> list[tuple[Any, str]]:
        """Where the student's code would look for ``Class.method``, or for a global under any alias."""
        owner, _, method = name.partition(".")
        if method:
            return [(self[owner], method)]
        if name not in self._places_of:
            own = self[name] if self._found.get(name) else MISSING
            # After ``f = g``, both may be graded, and replacing one must leave the other.
            others = {place[1] for key, place in self._found.items() if place and key != name}
            self._places_of[name] = [
                (module, key)
                for module in self.modules
                for key in {name, *(key for key, held in vars(module).items() if held is own)} - others
            ]
        return self._places_of[name]

    def plain(self, value: Any) -> Any:
        """An answer as JSON data."""
        return pack(value, self._describe)

    def _describe(self, value: Any) -> Any:
        """An answer that is not exactly of a built-in type."""
        if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
            return self.plain(value.tolist())
        if isinstance(value, str):
            return str.__str__(value)
        if type(value) is not int and isinstance(value, Number):
            with suppress(TypeError, OverflowError):
                return self.plain(int(value) if isinstance(value, Integral) else float(value))  # type: ignore[arg-type]
        if described := self.domain.describe(value):
            return described
        for container in CONTAINERS:
            if isinstance(value, container):
                return self.plain(container(value))
        if isinstance(value, Enum):
            return {"is": ("other", f"{type(value).__name__}.{value.name}")}
        label = ("other", sketch(value))
        if type(value) is int:  # too large to print
            return {"is": label}
        home = type(value).__module__
        is_given = home in self.helpers and self.helpers[home] is sys.modules.get(home)
        if is_given or hasattr(type(value), "__dataclass_fields__"):
            return {"is": label, "fields": self.plain(stored(value))}
        return {"is": label, "opaque": "other"}
