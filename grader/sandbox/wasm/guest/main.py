"""The program of the snapshot. Its top level runs once, in the build, and ``run`` once in each instance."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import wit_world as host

from grader.sandbox import child_setup
from grader.sandbox.environment import FIXED_VARIABLES
from grader.sandbox.wasm import PACKAGES, SCRATCH
from grader.sandbox.wasm.guest import clocks, library, system

# These are imported in the build, so that no child pays for it. The one that brings pytest is last.
_ENTRIES = (
    "grader.grading.child:serve",
    "grader.runner.rule_reader:serve",
    "grader.repair.child.suggestions:serve",
    "grader.matches.child:serve",
    "grader.grading.pytest_child:serve",
)


class _Requests(io.RawIOBase):
    _unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        unread = self._unread or memoryview(host.read().encode("latin-1"))
        size = min(len(buffer), len(unread))
        buffer[:size], self._unread = unread[:size], unread[size:]
        return size


class _Answers(io.RawIOBase):
    def write(self, data: Any) -> int:
        host.answer(str(data, "latin-1"))
        return len(data)


class _InstalledPackages:
    """The last finder on ``sys.meta_path``. It asks the host for what the snapshot lacks."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if path is not None:
            return None
        if not host.lend(name):
            why = f"{name} is a compiled package, which cannot run in the grader's WebAssembly sandbox"
            raise ModuleNotFoundError(why, name=name)
        sys.path_importer_cache.pop(PACKAGES, None)
        return PathFinder.find_spec(name, [PACKAGES])


class WitWorld(host.WitWorld):  # type: ignore[misc]
    def run(self, entry: str, source: str) -> None:
        clocks.start()
        os.environ.update(_variables)  # componentize-py has just emptied it
        os.chdir(SCRATCH)
        sys.path[:] = [library.LIBRARY]
        sys.meta_path.append(_InstalledPackages())
        del sys.modules[host.__name__]
        sys.modules.update(_modules_of.get(entry, {}))
        name, _, function = entry.partition(":")
        if name not in sys.modules:
            sys.modules[name] = ModuleType(name)
            exec(compile(source, name, "exec"), vars(sys.modules[name]))
        serve = getattr(sys.modules[name], function)
        child_setup.open_streams()
        child_setup.run(serve, _Requests(), _Answers(), limit=lambda memory: None)  # the host has set it


def _import_entries() -> dict[str, dict[str, ModuleType]]:
    """The modules of each. Only the first one's stay in ``sys.modules``.

    A student's file can then have the name of any module that their entry has no need of.
    """
    modules = {}
    for entry in _ENTRIES:
        child_setup.load(entry)
        modules[entry] = dict(sys.modules)
    first = modules[_ENTRIES[0]]
    library.keep()
    for name in sys.modules.keys() - first.keys():
        del sys.modules[name]
    return {entry: {name: own[name] for name in own.keys() - first.keys()} for entry, own in modules.items()}


clocks.install()
system.install()
_modules_of = _import_entries()
# It is really 2**31 - 1 here. Work uses it for infinity, and its scores for a win may be larger than that.
sys.maxsize = 2**63 - 1
os.environ.clear()
os.environ.update(FIXED_VARIABLES)
child_setup.prepare_interpreter(SCRATCH)
_variables = dict(os.environ)
importlib.invalidate_caches()
gc.collect()
# An instance must copy each page that it writes to. These fill the gaps that the build has left all over the
# memory, so that new objects lie together.
_fillers = [object() for _ in range(200_000)]
gc.freeze()
gc.set_threshold(50_000)
