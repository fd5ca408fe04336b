"""Running an excerpt of the reference as if it stood in the student's module, and on the student's objects.

``grader.judge.excerpts`` has rewritten its code to use ``_names``, ``_module`` and ``_seen``.
"""

import builtins
import sys
from collections.abc import Callable, Collection
from types import ModuleType
from typing import Any

from grader.model.messages import Excerpt
from grader.runner import bytecode
from grader.runner.attributes import MISSING
from grader.runner.layouts import EXCERPT, Layouts, is_like

Globals = dict[str, Any]


def running_excerpts() -> list[tuple[Globals, Globals]]:
    """The globals of each file of the reference that is partly here, and those of its home."""
    modules = [vars(module) for name, module in sys.modules.items() if name.startswith(EXCERPT)]
    return [(names, names["_home"]) for names in modules]


class Excerpts:
    """All that run in one module of the student's, their ``home``. They share their private names."""

    def __init__(
        self,
        home: Globals,
        judged: Collection[str],
        find: Callable[[str, Globals], Any],
        layouts: Layouts,
    ) -> None:
        """``find`` gives the student's own global of a name."""
        self.home, self._judged, self._find, self._layouts = home, judged, find, layouts
        self._modules: dict[str, _Module] = {}
        self._done: set[tuple[str, str]] = set()
        self._shares_classes = True

    def run(self, name: str, excerpt: Excerpt) -> Any:
        """The reference's function or class of this name. A class may have only some of its members."""
        self._layouts.add_fields(excerpt["fields"])
        self._shares_classes &= not excerpt["is_alone"]
        classes = {}
        for module, owner, code in excerpt["pieces"]:
            if owner or (module, code) not in self._done:
                exec(bytecode.unpack(code), own := self._module(module).own)
                self._done.add((module, code))
                if owner:
                    classes[owner] = own.pop(owner)
                    self._layouts.add_helpers(owner, classes[owner])
        right = classes.get(name) or self._module(excerpt["module"]).own[name]
        self.share()
        return right

    def share(self) -> None:
        """Where the student's module has a global like the reference's, the excerpts use that one.

        So they see a test's patch of it, and the student's other functions see their changes to it.
        """
        for module in self._modules.values():
            for name in module.own.keys() & self.home.keys():
                if not name.startswith("__") and is_like(
                    module.own[name], self.home[name], self._shares_classes
                ):
                    module.shared.add(name)

    def keeps_apart(self, excerpt: Excerpt) -> bool:
        """Whether it has a variable to itself that the student's other functions would need to share."""
        private = (module.own.keys() - module.shared for module in self._modules.values())
        return any(not names.isdisjoint(excerpt["state"]) for names in private)

    def _module(self, name: str) -> "_Module":
        if name not in self._modules:
            self._modules[name] = module = _Module(name, self.home, self._judged, self._outside)
            module.own.update(_module=lambda other: self._module(other).names, _seen=self._layouts.seen)
        return self._modules[name]

    def _outside(self, module: str, name: str) -> Any:
        if f"{module}.{name}" in self._modules:
            return self._modules[f"{module}.{name}"].names
        found = self._find(name, self.home)
        return getattr(builtins, name) if found is MISSING else found


class _Module:
    """The globals of one file of the reference."""

    def __init__(
        self, name: str, home: Globals, judged: Collection[str], outside: Callable[[str, str], Any]
    ) -> None:
        # A dataclass looks its module up.
        module = sys.modules[f"{EXCERPT}{name}>"] = ModuleType(f"{EXCERPT}{name}>")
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
