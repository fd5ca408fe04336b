"""All that a round of a loop can depend on, as a value to compare with another round's.

Code can reach into a module, a class or a function only by a name that it holds, since ``getattr`` and its
like are not among the builtins allowed here. So there the walk follows only the names in the code that ran.
"""

import builtins
import gc
import sys
from collections.abc import Collection, Iterable, Mapping
from types import CellType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

_MOST_OBJECTS = 2000
_PURE = "abs all any callable chr divmod isinstance iter len max min next ord pow repr round sorted sum"
_HARMLESS = {
    id(thing) for name, thing in vars(builtins).items() if name in _PURE.split() or isinstance(thing, type)
} - {id(builtins.__loader__)}
_SCALARS = (type(None), bool, int, str, bytes)
_HOLDERS = (MethodType, CellType, property, staticmethod, classmethod)


class Opaque(Exception):
    """Something may change where it cannot be seen, as a clock, a file or an iterator does."""


def state_of(frame: FrameType, ran: Collection[CodeType]) -> list[object]:
    """Equal at two moments only if the code in ``ran`` cannot tell those moments apart. Raises Opaque."""
    names = sorted({name for code in ran for name in code.co_names})
    if any(name.startswith("__") and name != "__init__" for name in names):
        raise Opaque
    walk = _Walk(names, ran)
    # An import inside a function reaches a module that no global names.
    waiting = [dict(frame.f_locals), *walk.named(frame.f_globals, frame.f_builtins, sys.modules)]
    state: list[object] = [frame.f_lasti, len(ran)]
    numbers: dict[int, int] = {}
    for thing in waiting:  # grows on the way
        if type(thing) in _SCALARS or id(thing) in _HARMLESS:
            state.append((type(thing), thing))
        elif type(thing) in (float, range):
            state.append(repr(thing))
        elif id(thing) in numbers:
            state.append(numbers[id(thing)])
        else:
            numbers[id(thing)] = len(numbers)
            waiting += (parts := walk.parts(thing))
            state.append((type(thing), len(parts)))
        if len(waiting) > _MOST_OBJECTS:
            raise Opaque
    return state


class _Walk:
    def __init__(self, names: Collection[str], ran: Collection[CodeType]) -> None:
        self._names, self._ran = names, ran

    def named(self, *spaces: Mapping[str, Any]) -> list[Any]:
        return _flat((name, space[name]) for space in spaces for name in self._names if name in space)

    def parts(self, thing: Any) -> list[Any]:
        kind = type(thing)
        if kind in (list, tuple, dict) and len(thing) < _MOST_OBJECTS:
            return _flat(thing.items()) if kind is dict else list(thing)
        if kind in _HOLDERS:
            return gc.get_referents(thing)
        if kind is ModuleType:
            return [id(thing), *self.named(vars(thing))]
        if kind is FunctionType:
            kept = [id(thing.__code__), *self.named(vars(thing))]
            if thing.__code__ in self._ran:
                kept += thing.__closure__, thing.__defaults__, thing.__kwdefaults__
                kept += self.named(thing.__globals__)
            return kept
        if kind is type:
            # Python calls these without naming them. Those of a class written in C are opaque.
            special = (held for name, held in vars(thing).items() if name.startswith("__") and _is_code(held))
            return [id(thing), thing.__bases__, *special, *self.named(vars(thing))]
        if all(base.__module__ != "builtins" for base in kind.__mro__[:-1]) and kind.__dictoffset__:
            return [kind, object.__getattribute__(thing, "__dict__")]
        raise Opaque


def _is_code(thing: object) -> bool:
    return callable(thing) or type(thing) in _HOLDERS


def _flat(pairs: Iterable[tuple[Any, Any]]) -> list[Any]:
    return [each for pair in pairs for each in pair]
