"""Carrying the arguments of a case from the plan to the student's process.

Nothing travels as code. An object goes as the name of its class with its fields, unless the domain has a
better way, and the child rebuilds it from its own classes.
"""

import dis
from collections import namedtuple
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from types import FunctionType
from typing import Any

from grader.runner.attributes import sketch, stored
from grader.runner.library_types import put_together, take_apart
from grader.runner.values import pack, unpack
from grader.runner.work import Work

# In place of a module's name, for a class that each side has its own version of.
_GRADED, _UNGRADED = "", "*"


class CannotTravel(Exception):
    """A value is of no kind that the other side could rebuild."""


class Transport:
    """For one case. An object that is in it twice is rebuilt once."""

    def __init__(self, work: Work, check: Mapping[str, Any]) -> None:
        """``check`` has the names that the running check's code defines."""
        self._work, self._check = work, check
        self.named: set[tuple[str, str]] = set()
        """The classes and functions that the other side must have, each with its module."""
        self._graded_names: dict[type, str | None] = {}
        self._numbers: dict[int, int] = {}
        self._objects: list[Any] = []

    def pack(self, value: Any) -> Any:
        return pack(value, self._pack_other)

    def unpack(self, data: Any) -> Any:
        return unpack(data, self._unpack_other)

    def _pack_other(self, value: Any) -> Any:
        kind, work = type(value), self._work
        if kind.__module__ == "numpy" and hasattr(value, "tolist"):
            return self.pack(value.tolist())
        if isinstance(value, (type, FunctionType)):
            return {"name": self._name_of(value)}
        if isinstance(value, Enum):
            bare = [self.pack(value.value)] if value == value.value else []  # as for an IntEnum
            return {"member": [self._class_name(kind), value.name, bare]}
        if packed := work.domain.pack(value, self):
            return packed
        graded = self.graded_name(kind)
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return {"record": [self._class_name(kind), list(kind._fields), self.pack(list(value))]}
        if not graded and (parts := take_apart(value)):
            return {"library": [parts[0], self.pack(parts[1])]}
        if isinstance(value, (list, tuple, dict, set, str, int, float)) or kind.__module__ == "builtins":
            raise CannotTravel(f"{sketch(value)} is not plain data")
        return self.shared(value, lambda thing: self.pack(stored(thing)), self._class_name(kind))

    def shared(self, thing: Any, content: Callable[[Any], Any], name: list[str] | None = None) -> Any:
        """An object in full the first time, and afterwards by its number."""
        if id(thing) in self._numbers:
            return {"same": self._numbers[id(thing)]}
        self._numbers[id(thing)] = len(self._objects)
        self._objects.append(thing)
        return {"object": [name, content(thing)]}

    def graded_name(self, kind: type) -> str | None:
        """The name under [files] of this class, or of a base of it."""
        # A tree holds thousands of objects of a few classes, and the search is slow.
        if kind not in self._graded_names:
            self._graded_names[kind] = self._find_graded_name(kind)
        return self._graded_names[kind]

    def _find_graded_name(self, kind: type) -> str | None:
        if self._work.is_wanted(kind.__name__):
            return kind.__name__
        for name in self._work.wanted:
            with suppress(Exception):
                own = self._work[name]
                if issubclass(kind, getattr(own, "_stands_for", None) or own):
                    return name
        return None

    def _name_of(self, thing: Any) -> list[str]:
        """The module and name of a class or function of a given file, or of the check itself."""
        module, name = thing.__module__, thing.__name__
        if name in self._names_in(module) and thing.__qualname__ == name:
            self.named.add((module, name))
            return [module, name]
        raise CannotTravel(f"{thing.__qualname__} is not from checks.py or a given file")

    def _class_name(self, kind: type) -> list[str]:
        if kind.__name__ in self._names_in(kind.__module__):
            return self._name_of(kind)
        return [_GRADED, graded] if (graded := self.graded_name(kind)) else [_UNGRADED, kind.__name__]

    def _names_in(self, module: str) -> Mapping[str, Any]:
        if module == "checks":
            return self._check
        return vars(self._work.helpers[module]) if module in self._work.helpers else {}

    def _find(self, module: str, name: str) -> Any:
        """None where this side has no such class or function."""
        if module == _GRADED:
            return self._work[name]
        if module == _UNGRADED:
            own = (found for each in self._work.modules if (found := vars(each).get(name)))
            homes = {each.__name__ for each in self._work.modules}
            return next((each for each in own if isinstance(each, type) and each.__module__ in homes), None)
        found = self._names_in(module).get(name)
        return found if isinstance(found, (type, FunctionType)) and found.__module__ == module else None

    def _unpack_other(self, data: Mapping[str, Any]) -> Any:
        ((kind, content),) = data.items()
        if kind == "same":
            return self._objects[content]
        if kind == "name":
            if not (found := self._find(*content)):
                raise CannotTravel(content[1])
            return found
        if kind == "library":
            return put_together(content[0], self.unpack(content[1]))
        if kind == "member":
            members = getattr(self._find(*content[0]), "__members__", {})
            if content[1] not in members and not content[2]:
                raise CannotTravel(content[1])
            return members[content[1]] if content[1] in members else self.unpack(content[2][0])
        if kind == "record":
            record = self._find(*content[0])
            if list(getattr(record, "_fields", ())) != content[1]:
                record = _record_class(content[0][1], tuple(content[1]))
            return tuple.__new__(record, self.unpack(content[2]))
        if kind == "object":
            return self._unpack_object(content)
        if (value := self._work.domain.unpack(kind, content, self)) is None:
            raise CannotTravel(kind)
        return value

    def _unpack_object(self, content: Any) -> Any:
        own = self._find(*content[0]) if content[0] else dict
        if own is None:
            raise CannotTravel(f"there is no class {content[0][1]} here")
        made = {} if own is dict else object.__new__(own)
        self._objects.append(made)
        fields = self.unpack(content[1])
        if type(made) is dict:
            made.update(fields)
            return made
        if content[0][0] == _UNGRADED and not fields.keys() >= set(_field_names(own)):
            raise CannotTravel(f"the class {own.__name__} has other fields here")
        for name, value in fields.items():
            if not name.startswith("__"):
                object.__setattr__(made, name, value)
        return made


def _field_names(kind: type) -> list[str]:
    """Those that its constructor sets, in order."""
    code = getattr(vars(kind).get("__init__"), "__code__", None)
    stores = (
        (step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR") if code else ()
    )
    return list(getattr(kind, "__dataclass_fields__", None) or dict.fromkeys(stores))


@lru_cache(maxsize=64)
def _record_class(name: str, fields: tuple[str, ...]) -> type:
    return namedtuple(name, fields, rename=True)
