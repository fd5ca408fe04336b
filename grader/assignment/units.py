"""What a stand-in replaces for each graded function."""

import ast
import inspect
from collections.abc import Collection, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property

from grader.model.plan import Unit
from grader.runner.work import Work


def units_of(
    functions: Collection[str], work: Work, skeleton: Mapping[str, str], partners: Mapping[str, str]
) -> dict[str, Unit]:
    """A class stands for its constructor, and for those of its methods that no other check judges."""
    units = {}
    for function in functions:
        owner, _, method = function.partition(".")
        defined = work[owner]
        if not isinstance(defined, type):
            units[function] = Unit(_parameters(defined), is_indivisible=not callable(defined))
            continue
        graded = {name.partition(".")[2] for name in functions if name.startswith(f"{owner}.")}
        asked = _declared(owner, skeleton) | graded
        whole = {
            "__init__": "method",
            **{name: kind for name in sorted(asked) if (kind := _kind(defined, name))},
        }
        paired = {name: partners[f"{owner}.{name}"] for name in graded if f"{owner}.{name}" in partners}
        if not method:
            own = whole.keys() - graded - set(paired.values())
        elif method in paired and paired[method] not in graded:
            own = {method, paired[method]}
        else:
            own = {method}
        members = {name: kind for name, kind in whole.items() if name in own} or {method: "method"}
        # An enumeration, a named tuple or an exception is wrong in no method that could be replaced.
        is_indivisible = not graded and issubclass(defined, (Enum, tuple, BaseException))
        member = getattr(defined, method) if method else defined
        parameters = _parameters(getattr(member, "__func__", member))
        units[function] = Unit(parameters, members, whole, is_indivisible)
    return units


def _parameters(function: object) -> int:
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(function).parameters.values()  # type: ignore[arg-type]
        if all(each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters):
            return len(parameters)
    return -1


def _declared(owner: str, skeleton: Mapping[str, str]) -> set[str]:
    """The members that the skeleton gives the class."""
    names: set[str] = set()
    for text in skeleton.values():
        with suppress(SyntaxError):
            classes = (
                node for node in ast.parse(text).body if isinstance(node, ast.ClassDef) and node.name == owner
            )
            names.update(
                node.name for each in classes for node in each.body if isinstance(node, ast.FunctionDef)
            )
    return names


def _kind(defined: type, name: str) -> str:
    member = inspect.getattr_static(defined, name, None)
    if isinstance(member, (property, cached_property)):
        return "property"
    if isinstance(member, (staticmethod, classmethod)):
        return "static" if isinstance(member, staticmethod) else "class"
    return "method" if callable(member) else ""
