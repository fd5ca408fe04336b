"""Laying a submission out in the scratch folder, importing it, and finding the graded names."""

import gc
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import CodeType, ModuleType
from typing import Any

from grader.games.child import toys
from grader.games.child.adapter import Game
from grader.games.interface import Interface
from grader.model.messages import Load
from grader.runner import bytecode
from grader.runner.definitions import is_stub
from grader.runner.importer import Importer, Placeholder
from grader.runner.repeatable import number_instances
from grader.runner.surroundings import furnish
from grader.runner.work import Work


def load(request: Load, tell: Callable[..., None]) -> tuple[Work, Importer]:
    furnish(request)
    helpers = _load_helpers(request["helpers"])
    adapter = adapter_in(bytecode.unpack(request["adapter"])) if request["adapter"] else Game
    for file in request["probes"]:
        # The student may have a module of the same name.
        del sys.modules[file.removesuffix(".py")]
    importer = Importer(request, tell)
    sys.meta_path.insert(0, importer)
    sys.path.insert(0, os.getcwd())
    homes = {}
    for name in _homes(request, importer):
        with suppress(ImportError):
            # The student's own module wins over one of ours, or the standard library's, that shares its name.
            if sys.modules.get(name) not in importer.modules:
                sys.modules.pop(name, None)
            __import__(name)
            homes[name] = sys.modules[name]
    importer.tell = lambda *message: None
    Placeholder.loading = False

    found = {}
    for wanted in request["wanted"]:
        order = [request["homes"].get(wanted["name"], ""), wanted["file"].removesuffix(".py"), *homes]
        spellings = (wanted["name"], *wanted["spellings"])
        places = [(homes[m], s) for m in order if m in homes for s in spellings if _defines(homes[m], s)]
        # Under two spellings, one may still be the skeleton's stub.
        found[wanted["name"]] = min(
            places, key=lambda p: (p[0] is not places[0][0], is_stub(getattr(*p), importer)), default=None
        )
    settings: Any = request["game"]
    interface = Interface(**settings)
    tree_home = importer.sources.get(request["homes"].get(interface.tree, ""))
    tree_source = tree_home["text"] if tree_home else ""
    return Work(found, importer.modules, helpers, interface, adapter, tree_source), importer


def adapter_in(code: CodeType) -> type[Game]:
    """The last Game that this code defines."""
    names: dict[str, Any] = {"__name__": "checks"}
    exec(code, names)
    return [each for each in names.values() if isinstance(each, type) and issubclass(each, Game)][-1]


def _load_helpers(files: Mapping[str, str]) -> dict[str, ModuleType]:
    """Import the given modules and the assignment's probes from their bytecode, in order."""
    helpers: dict[str, ModuleType] = {"toys": toys}
    sys.modules["toys"] = toys
    for file, code in files.items():
        name = file.removesuffix(".py")
        helpers[name] = sys.modules[name] = ModuleType(name)
        exec(bytecode.unpack(code), vars(helpers[name]))
        for kind in list(vars(helpers[name]).values()):
            is_own_class = isinstance(kind, type) and kind.__module__ == name
            if is_own_class and not any(kind in type(each).__mro__ for each in gc.get_referrers(kind)):
                number_instances(kind)
    return helpers


def _defines(module: ModuleType, name: str) -> bool:
    """An import of a name that nobody has written yet does not count."""
    thing = vars(module).get(name)
    if isinstance(thing, Placeholder):
        return thing.crash["type"] not in ("ImportError", "ModuleNotFoundError")
    return callable(thing)


def _homes(request: Load, importer: Importer) -> list[str]:
    names = (request["homes"].get(w["name"], w["file"].removesuffix(".py")) for w in request["wanted"])
    return [name for name in dict.fromkeys(names) if name in importer.sources]
