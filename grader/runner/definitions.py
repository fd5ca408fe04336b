"""What stands under each graded name once a submission is loaded: work, a stub, or nothing usable."""

from types import CodeType
from typing import Any

from grader.model.messages import DefinitionReport
from grader.runner.importer import BrokenMethod, Importer, Placeholder
from grader.runner.signals import Undefined
from grader.runner.work import Work


def describe_definition(work: Work, name: str, importer: Importer) -> DefinitionReport:
    """Whether ``Class.method`` or ``function`` is there, and where. A class stands for its constructor."""
    owner, _, method = name.partition(".")
    try:
        thing = work[owner]
    except (Undefined, AttributeError):
        return {"state": "absent", "at": []}
    if isinstance(thing, Placeholder):
        return {"state": "unloadable", "at": [], "crash": {**thing.crash, "name": owner}}
    members = getattr(thing, "__dict__", {})
    if isinstance(broken := members.get(method or "__init__"), BrokenMethod):
        return {"state": "unloadable", "at": [], "crash": broken.crash}
    code = code_of(work, name)
    if code:
        at = [(code.co_filename, code.co_firstlineno)] if code.co_filename in importer.files else []
        return {"state": "stub" if importer.stubs.intersection(at) else "written", "at": at}
    near = [key[:60] for key in members if _squeezed(key) == _squeezed(method or "init")][:1]
    if method:
        if near:
            work.domain.allow_misspelling(name, near[0])
        return {**describe_definition(work, owner, importer), "state": "missing", "near": near}
    if isinstance(thing, type) and near:
        return {**describe_definition(work, f"{name}.{near[0]}", importer), "state": "missing", "near": near}
    is_bare = isinstance(thing, type) and all(key.startswith("__") for key in members)
    return {"state": "stub" if is_bare else "written", "at": []}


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
        thing = getattr(thing, "fget", None) or getattr(thing, "__wrapped__", thing)
    code = getattr(thing, "__code__", None)
    return code if isinstance(code, CodeType) else None


def _squeezed(name: str) -> str:
    return name.lower().replace("_", "").removeprefix("get").removeprefix("is").removesuffix("s")
