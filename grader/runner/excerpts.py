"""Running an excerpt of the reference as if it stood in the student's module, and on the student's objects.

``grader.judge.excerpts`` has rewritten its code to use ``_names``, ``_module`` and ``_seen``.
"""

import builtins
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from grader.model.messages import Excerpt
from grader.runner import bytecode
from grader.runner.attributes import MISSING, stored

Globals = dict[str, Any]


def running_excerpts() -> list[tuple[Globals, Globals]]:
    """The globals of each file of the reference that is partly here, and those of its home."""
    modules = [vars(module) for name, module in sys.modules.items() if name.startswith("<stand-in ")]
    return [(names, names["_home"]) for names in modules]


class Excerpts:
    """All that run in one module of the student's, their ``home``. They share their private names."""

    def __init__(
        self,
        home: Globals,
        judged: Collection[str],
        find: Callable[[str, Globals], Any],
        translate: Callable[[Any, str], Any],
    ) -> None:
        """``find`` gives the student's own global of a name, and ``translate`` is ``InChild.translate``."""
        self.home, self._judged, self._find, self._translate = home, judged, find, translate
        self._modules: dict[str, _Module] = {}
        self._layouts: dict[str, _Layout] = {}
        self._layout_of: dict[type, list[_Layout]] = {}
        self._done: set[tuple[str, str]] = set()
        self._shares_classes = True

    def run(self, name: str, excerpt: Excerpt) -> Any:
        """The reference's function or class of this name. A class may have only some of its members."""
        for owner, fields in excerpt["fields"].items():
            self._layouts.setdefault(owner, _Layout(fields))
        self._shares_classes &= not excerpt["is_alone"]
        classes = {}
        for module, owner, code in excerpt["pieces"]:
            if owner or (module, code) not in self._done:
                exec(bytecode.unpack(code), own := self._module(module).own)
                self._done.add((module, code))
                if owner:
                    classes[owner] = own.pop(owner)
                    self._layouts[owner].add_helpers(classes[owner], self._their_class(owner))
        right = classes.get(name) or self._module(excerpt["module"]).own[name]
        self.share()
        return right

    def share(self) -> None:
        """Where the student's module has a global like the reference's, the excerpts use that one.

        So they see a test's patch of it, and the student's other functions see their changes to it.
        """
        for module in self._modules.values():
            for name in module.own.keys() & self.home.keys():
                if not name.startswith("__") and _is_like(
                    module.own[name], self.home[name], self._shares_classes
                ):
                    module.shared.add(name)

    def _module(self, name: str) -> "_Module":
        if name not in self._modules:
            self._modules[name] = module = _Module(name, self.home, self._judged, self._outside)
            module.own.update(_module=lambda other: self._module(other).names, _seen=self._seen)
        return self._modules[name]

    def _outside(self, module: str, name: str) -> Any:
        if f"{module}.{name}" in self._modules:
            return self._modules[f"{module}.{name}"].names
        found = self._find(name, self.home)
        return getattr(builtins, name) if found is MISSING else found

    def _their_class(self, name: str) -> Any:
        found = self._find(name, self.home)
        return found if isinstance(found, type) else None

    def _seen(self, thing: Any) -> Any:
        return _View((self, thing))

    def _layouts_of(self, thing: Any) -> list["_Layout"]:
        kind = thing if isinstance(thing, type) else type(thing)
        if kind not in self._layout_of:
            named = {self._their_class(name): layout for name, layout in self._layouts.items()}
            self._layout_of[kind] = [named[each] for each in kind.__mro__ if each in named]
        return self._layout_of[kind]

    def read(self, thing: Any, name: str) -> Any:
        if (value := self._translate(thing, name)) is not MISSING:
            return value
        for layout in self._layouts_of(thing):
            if (value := layout.helper(thing, name)) is not MISSING:
                return value
            name = layout.their_name(thing, name)
        return getattr(thing, name)

    def write(self, thing: Any, name: str, value: Any) -> None:
        for layout in self._layouts_of(thing):
            if isinstance(thing, type) and name in layout.helpers:
                layout.helpers[name] = value
                return
            name = layout.their_name(thing, name, value)
        try:
            setattr(thing, name, value)
        except AttributeError:
            # The student's class is frozen, or works this field out in a property.
            with suppress(AttributeError):
                object.__setattr__(thing, name, value)


class _View(tuple[Excerpts, Any]):
    """An object as the reference expects it to be."""

    def __getattribute__(self, name: str) -> Any:
        return self[0].read(self[1], name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[0].write(self[1], name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self[1], name)


class _Module:
    """The globals of one file of the reference."""

    def __init__(
        self, name: str, home: Globals, judged: Collection[str], outside: Callable[[str, str], Any]
    ) -> None:
        # A dataclass looks its module up.
        module = sys.modules[f"<stand-in {name}>"] = ModuleType(f"<stand-in {name}>")
        self.own = own = vars(module)
        self.shared = shared = set(judged)
        """The names that are looked up in the student's work, even if the excerpts define them."""

        class Names:
            def __getattribute__(self, key: str) -> Any:
                return own[key] if key in own and key not in shared else outside(name, key)

            def __setattr__(self, key: str, value: Any) -> None:
                (own if key in own and key not in shared else home)[key] = value

        self.names = Names()
        own.update(_names=self.names, _home=home, __file__=home.get("__file__"), globals=lambda: home)


class _Layout:
    """How the student's version of a graded class differs from the reference's."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self._their_names: dict[str, str] = {}
        self.helpers: dict[str, Any] = {}
        """The reference's private members."""

    def add_helpers(self, part: type, theirs: type | None) -> None:
        for name, member in vars(part).items():
            if not name.startswith("__") and not _is_like(member, getattr(theirs, name, MISSING)):
                self.helpers.setdefault(name, member)

    def helper(self, thing: Any, name: str) -> Any:
        member = self.helpers.get(name, MISSING)
        if isinstance(thing, type):
            return member.__get__(None, thing) if hasattr(member, "__get__") else member
        if member is MISSING or name in getattr(thing, "__dict__", ()):
            return MISSING
        return member.__get__(thing, type(thing)) if hasattr(member, "__get__") else member

    def their_name(self, thing: Any, name: str, value: Any = MISSING) -> str:
        """A guess for a field that the student has named otherwise. ``value`` is about to be stored in it.

        It is the spare field of nearly that name, or else the one that their constructor sets in that place.
        """
        if name in self._their_names or name not in self._fields or isinstance(thing, type):
            return self._their_names.get(name, name)
        held = stored(thing)
        if name in held or (value is MISSING and hasattr(thing, name)):
            return name
        spare = [each for each in held if each not in self._fields and each not in self._their_names.values()]
        if value is MISSING:
            lacking = [each for each in self._fields if each not in held and each not in self._their_names]
            guesses = spare[lacking.index(name) :]
        else:
            guesses = [each for each in spare if are_of_a_kind(held[each], value)]
        if guesses := [each for each in spare if _bare(each) == _bare(name)] + guesses:
            self._their_names[name] = guesses[0]
        return self._their_names.get(name, name)


def are_of_a_kind(one: Any, other: Any) -> bool:
    return type(one) is type(other) or {type(one), type(other)} == {list, tuple}


def _bare(name: str) -> str:
    return name.rpartition("__")[2].strip("_").lower()


def _is_like(right: Any, theirs: Any, shares_classes: bool = True) -> bool:
    """Two functions never are. Two classes of one name are, unless that has been tried and did not do."""
    if right is theirs:
        return True
    if isinstance(right, type):
        return shares_classes and isinstance(theirs, type) and right.__module__.startswith("<stand-in")
    if type(right).__name__ != type(theirs).__name__ or hasattr(right, "__get__"):
        return False
    if callable(right) or isinstance(right, ModuleType):
        return False
    try:
        return all("__eq__" not in vars(base) for base in type(right).__mro__[:-1]) or bool(right == theirs)
    except Exception:
        return False
