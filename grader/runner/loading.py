"""Importing a submission, and finding the graded names."""

import gc
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, ModuleType
from typing import Any

from grader.model.domain import InChild
from grader.model.messages import Load, Tag, WantedName
from grader.model.module_names import is_script, module_name
from grader.runner import bytecode, counted_clock
from grader.runner.definitions import is_stub
from grader.runner.helpers import Helpers
from grader.runner.importer import Importer, Placeholder
from grader.runner.repeatable import forget_instances, number_instances
from grader.runner.stand_ins import StandIns
from grader.runner.work import Work


def load(request: Load, tell: Callable[..., None], domain: type[InChild]) -> tuple[Work, Importer, StandIns]:
    """Into a process that has been furnished."""
    if request["is_counted"]:
        counted_clock.install()
    helpers = _load_helpers(domain.modules, request)
    importer = Importer(request, tell)
    stand_ins = StandIns(request, importer, partial(tell, Tag.USED))
    modules = _import_work(request, importer)
    found = {each["name"]: _find(each, request, modules, importer) for each in request["wanted"]}
    found |= {file: program.place() for file, program in importer.programs.items()}
    texts = {
        name: importer.sources[home]["text"]
        for name, home in request["homes"].items()
        if home in importer.sources
    }
    adapter = bytecode.unpack(request["adapter"]) if request["adapter"] else None

    def make_domain(work: Work) -> InChild:
        return domain(work, request["domain"], adapter)

    return Work(found, importer.modules, helpers, request["renamed"], make_domain, texts), importer, stand_ins


def unload(work: Work, importer: Importer) -> None:
    """Forget the work and the given files, so that ``load`` can start them afresh in this process."""
    work.helpers.uninstall()
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not importer]
    sys.path[:] = [entry for entry in sys.path if entry != os.getcwd()]
    for name in importer.names:
        sys.modules.pop(name, None)
    for module in importer.modules:
        vars(module).clear()  # whoever still holds a function of it must not keep its tables alive
    Placeholder.loading = True
    forget_instances()
    work.kept.clear()
    gc.collect()


def _import_work(request: Load, importer: Importer) -> dict[str, ModuleType]:
    """The student's modules that should hold the graded names."""
    sys.meta_path.insert(0, importer)
    sys.path.insert(0, os.getcwd())
    defined = (each for each in request["wanted"] if not is_script(each["name"]))
    names = [request["homes"].get(each["name"], module_name(each["file"])) for each in defined]
    modules = {}
    for name in dict.fromkeys(names):
        if name not in importer.sources:
            continue
        with suppress(ImportError):
            # The student's own module wins over one of ours, or the standard library's, that shares its name.
            for each in {name, name.partition(".")[0]} & importer.sources.keys():
                if sys.modules.get(each) not in importer.modules:
                    sys.modules.pop(each, None)
            __import__(name)
            modules[name] = sys.modules[name]
    importer.tell = lambda *message: None
    Placeholder.loading = False
    return modules


def _find(
    wanted: WantedName, request: Load, modules: Mapping[str, ModuleType], importer: Importer
) -> tuple[ModuleType, str] | None:
    """The module that defines a graded name, and the spelling that it uses."""
    for name in (request["homes"].get(wanted["name"], ""), module_name(wanted["file"]), *modules):
        if (module := modules.get(name)) is None:
            continue
        spellings = [
            each for each in (wanted["name"], *wanted["spellings"]) if _defines(module, each, wanted)
        ]
        # Under two spellings, one may still be the skeleton's stub.
        written = [each for each in spellings if not is_stub(getattr(module, each), importer)]
        if spellings:
            return module, (written or spellings)[0]
    return None


def _load_helpers(built_in: Mapping[str, ModuleType], request: Load) -> Helpers:
    """Make the given files ready to import, and run the assignment's probes in order."""
    given = {file: bytecode.unpack(code) for file, code in request["helpers"].items()}
    probes = {module_name(file): given.pop(file) for file in request["probes"]}
    sys.modules.update(built_in)
    helpers = Helpers(given, _run_helper)
    helpers.install()
    helpers.update({name: sys.modules[name] for name in built_in if name in sys.modules})
    for name, code in probes.items():
        helpers[name] = sys.modules[name] = ModuleType(name)
        _run_helper(code, vars(helpers[name]))
    for name in probes:
        del sys.modules[name]  # the student may have a module of the same name
    return helpers


def _run_helper(code: CodeType, names: dict[str, Any]) -> None:
    exec(code, names)
    for kind in list(names.values()):
        is_own_class = isinstance(kind, type) and kind.__module__ == names["__name__"]
        if is_own_class and not any(kind in type(each).__mro__ for each in gc.get_referrers(kind)):
            number_instances(kind)


def _defines(module: ModuleType, name: str, wanted: WantedName) -> bool:
    """An import of a name that nobody has written yet does not count."""
    thing = vars(module).get(name)
    if isinstance(thing, Placeholder):
        return thing.crash["type"] not in ("ImportError", "ModuleNotFoundError")
    return name in vars(module) if wanted["is_value"] else callable(thing)
