"""What stands under each graded name once a submission is loaded: work, a stub, or nothing usable."""

import ast
import re
from functools import cached_property
from types import CodeType
from typing import Any

from grader.model.messages import CrashKind, CrashReport, DefinitionReport
from grader.model.module_names import is_script
from grader.model.stubs import is_idle
from grader.runner.crashes import describe_crash
from grader.runner.importer import BrokenMethod, Importer, Placeholder, failed_name
from grader.runner.signals import Undefined
from grader.runner.work import Work
from grader.source.statements import IMPORTS

# How Python says that a class was called with the wrong arguments.
_WRONG_ARGUMENTS = re.compile(r"(\w+)(?:\.__init__|\.__new__)?\(\) (?:takes|missing|got) ")


def describe_definition(work: Work, name: str, importer: Importer) -> DefinitionReport:
    """Whether ``Class.method`` or ``function`` is there, and where. A class stands for its constructor."""
    if is_script(name):
        return _describe_program(name, importer) if work.is_wanted(name) else {"state": "written", "at": []}
    owner, _, method = name.partition(".")
    try:
        thing = work[owner]
    except (Undefined, AttributeError):
        if crash := importer.setbacks.unset.get(owner):
            return {"state": "unloadable", "at": [], "crash": {**crash, "name": owner}}
        return {"state": "absent", "at": []}
    if isinstance(thing, Placeholder) and not _only_inherits_fault(thing, work):
        return {"state": "unloadable", "at": [], "crash": {**thing.crash, "name": owner}}
    if name in importer.values:
        return {"state": "written", "at": _where(work.spelling(name), importer)}
    members = getattr(thing, "__dict__", {})
    if isinstance(broken := members.get(method or "__init__"), BrokenMethod):
        return {"state": "unloadable", "at": [], "crash": broken.crash}
    code = code_of(work, name)
    if code:
        at = [(code.co_filename, code.co_firstlineno)] if code.co_filename in importer.files else []
        return {"state": "stub" if importer.stubs.intersection(at) else "written", "at": at}
    if method in members:
        return {
            "state": "written",
            "at": [],
        }  # as a class attribute, say, or under a decorator that is a class
    near = [key[:60] for key in members if _squeezed(key) == _squeezed(method or "init")][:1]
    if method:
        if near:
            work.domain.allow_misspelling(name, near[0])
        return {**describe_definition(work, owner, importer), "state": "missing", "near": near}
    if isinstance(thing, type) and near:
        return {**describe_definition(work, f"{name}.{near[0]}", importer), "state": "missing", "near": near}
    is_bare = isinstance(thing, type) and all(key.startswith("__") for key in members)
    return {"state": "stub" if is_bare else "written", "at": []}


def _only_inherits_fault(kind: Placeholder, work: Work) -> bool:
    """From a graded class that could not be loaded, and that a stand-in can take the place of."""
    return "crash" not in vars(kind) and work.is_wanted(failed_name(kind))


def _describe_program(file: str, importer: Importer) -> DefinitionReport:
    if file not in importer.programs:
        return {"state": "absent", "at": []}
    path = importer.programs[file].source
    if error := importer.syntax_error_in(path):
        return {
            "state": "unloadable",
            "at": [],
            "crash": {**describe_crash(error, importer.files), "name": file},
        }
    steps = (each for each in importer.script(path) if not isinstance(each, IMPORTS))
    is_empty = all(isinstance(each, ast.stmt) and is_idle(ast.unparse(each)) for each in steps)
    return {"state": "stub" if is_empty else "written", "at": [(path, 1)]}


def describe_failure(error: BaseException, importer: Importer) -> CrashReport:
    """The crash of a case, traced back to a definition where the fault is in that and not in the call."""
    if type(error) is NameError and (cause := importer.setbacks.unset.get(error.name or "")):
        return {**cause, "name": error.name or ""}
    crash = describe_crash(error, importer.files)
    if type(error) is TypeError and not crash["frames"] and (found := _WRONG_ARGUMENTS.match(crash["text"])):
        kinds = (vars(module).get(found[1]) for module in importer.modules)
        if kind := next((each for each in kinds if isinstance(each, type)), None):
            code = _code(kind)
            is_own = code and code.co_filename in importer.files
            places = (
                [(code.co_filename, code.co_firstlineno)] if code and is_own else _where(found[1], importer)
            )
            frames = [(path, line, "__init__" if is_own else "<module>", 1) for path, line in places]
            return {**crash, "kind": CrashKind.SIGNATURE, "name": found[1], "frames": frames}
    return crash


def _where(name: str, importer: Importer) -> list[tuple[str, int]]:
    """The last top-level line that sets a constant or starts a class, if there is one."""
    start = re.compile(rf"^(?:class +)?{re.escape(name)} *[:=(]", re.MULTILINE)
    loaded = (importer.sources[module.__name__] for module in importer.modules)
    found = ((source, line) for source in loaded for line in start.finditer(source["text"]))
    return [(source["path"], source["text"].count("\n", 0, line.start()) + 1) for source, line in found][-1:]


def is_stub(thing: Any, importer: Importer) -> bool:
    code = None if isinstance(thing, Placeholder) else _code(thing)
    return code is not None and (code.co_filename, code.co_firstlineno) in importer.stubs


def code_of(work: Work, name: str) -> CodeType | None:
    owner, _, method = name.partition(".")
    try:
        return _code(getattr(work[owner], method) if method else work[owner])
    except Exception:
        return None


def _code(thing: Any) -> CodeType | None:
    if isinstance(thing, type):
        thing = thing.__init__  # type: ignore[misc]
    for _ in range(5):
        if isinstance(thing, cached_property):
            thing = thing.func
        thing = getattr(thing, "fget", None) or getattr(thing, "__wrapped__", thing)
    code = getattr(thing, "__code__", None)
    return code if isinstance(code, CodeType) else None


def _squeezed(name: str) -> str:
    return name.lower().replace("_", "").removeprefix("get").removeprefix("is").removesuffix("s")
