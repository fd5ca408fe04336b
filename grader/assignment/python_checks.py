"""Compiling a check that is written in Python."""

import ast
import inspect
from collections.abc import Mapping
from typing import Any

from grader.assignment.author_errors import blaming
from grader.assignment.bodies import call_template
from grader.assignment.calls import fields_of, filled
from grader.assignment.check_table import Entry
from grader.assignment.definitions import Asking, Case
from grader.assignment.questions import Recipe, make_questions
from grader.assignment.reference import Reference
from grader.assignment.spelling import suggestion
from grader.errors import RubricError
from grader.games.planning.adapter import rewording
from grader.model.plan import Json, Route
from grader.model.text import one_line
from grader.runner.bodies import SUPPLIED
from grader.runner.transport import Transport


def compile_asking(entry: Entry, asking: Asking, reference: Reference) -> Route:
    assert entry.layer and entry.layer.checks
    file, line = entry.layer.checks, asking.body.__code__.co_firstlineno
    where = f"{file.path}, line {line}: the check {entry.id}"

    def fault(problem: str) -> RubricError:
        return RubricError(one_line(f"{where}: {problem}", 600))

    if (node := file.function_at(line)) is None:
        raise fault("its body must be a plain function at the top level of this file.")
    parameters = inspect.signature(asking.body).parameters
    fields = [name for name in parameters if name not in SUPPLIED]
    required = [name for name in fields if parameters[name].default is inspect.Parameter.empty]
    reword = rewording(entry.layer.game, reference.game)
    with blaming(entry.id, reference, fault):
        cases = [_as_fields(case, fields, required, fault) for case in reference.cases(asking.cases, where)]
        template = reword(asking.shown) if asking.shown else call_template(node, fields, reference.game)
        for name in [name for name in fields_of(asking.shown or "") if name not in cases[0]]:
            raise fault(f"shown names {name!r}, which is no field of a case. {suggestion(name, cases[0])}")
        for name in asking.max_calls.keys() - {*fields}:
            if name.partition(".")[0] not in (known := [*fields, *reference.work.wanted]):
                raise fault(
                    f"max_calls names {name!r}, which is no field or function. {suggestion(name, known)}"
                )
        named: set[tuple[str, str]] = set()
        packed = {id(case): _packed(case, fields, entry.names, reference, named) for case in cases}
        module = file.cut(node, [name for home, name in named if home == "checks"])
        uses = {
            each.id if isinstance(each, ast.Name) else getattr(each, "attr", "") for each in ast.walk(module)
        }
        uses |= {each.name for each in ast.walk(module) if isinstance(each, ast.alias)}  # ``skip as s``

        def shown(case: Case, field: str) -> str:
            own = reword(case["shown"]) if "shown" in case else template
            if own is None or not case.keys() >= set(fields_of(own)):
                holes = ", ".join(f"{{{name}}}" for name in fields if name in case)
                own = f"{entry.table['function']}({holes})"
            if "made" in case and asking.shown is None:
                return str(case["made"])
            # A last argument that is None, as it is by default, is left out.
            last = fields[-1] if fields and parameters[fields[-1]].default is None else ""
            return filled(own.replace(f", {{{last}}})", ")") if case.get(last) is None else own, case, field)

        recipe = Recipe(
            compile(module, str(file.path), "exec", dont_inherit=True),
            node.name,
            asking.compare,
            where,
            [*fields, *fields_of(asking.shown or "")],
            lambda case: packed.get(id(case)) or _packed(case, fields, entry.names, reference, named),
            shown,
            lambda case: (
                bool(uses & {"skip", "work"}) or ("reach" in uses and case.get("via", True) is not None)
            ),
            asking.max_calls,
            reword,
        )
        questions = make_questions(recipe, cases, reference, must_pass=True)
    comparison = asking.compare
    return Route(
        file.source_of(module),
        node.name,
        comparison.path(),
        questions,
        comparison.options(),
        reword(asking.advice),
        asking.seconds,
    )


def _as_fields(case: Any, fields: list[str], required: list[str], fault: Any) -> Case:
    """A case is a dictionary of fields, the body's one argument, or a tuple of its arguments."""
    if isinstance(case, dict) and case.keys() >= set(required):
        return case
    if len(required) == 1 == len(fields):
        return {fields[0]: case}
    if isinstance(case, (tuple, list)) and len(required) <= len(case) <= len(fields):
        return dict(zip(fields, case, strict=False))
    raise fault(f"its body takes {', '.join(fields) or 'no fields'}, and one of its cases is {case!r:.80}.")


def _packed(
    case: Case, fields: list[str], names: Mapping[str, Any], reference: Reference, named: set[tuple[str, str]]
) -> dict[str, Json]:
    transport = Transport(reference.work, names)
    transport.named = named
    return {name: transport.pack(case[name]) for name in fields if name in case}
