"""Compiling a rubric's checks, and catching what a schema cannot: a name that refers to nothing."""

from decimal import Decimal
from typing import Any

from grader.assignment.documents import Key
from grader.assignment.questions import OF_STATES, as_code, fields_of, make_question
from grader.assignment.reference import Reference
from grader.assignment.rubric import Rubric
from grader.child.signals import Excused, Fault
from grader.model.plan import Check, Question, Route

_CHECK_KEYS = ("title", "points", "function", "hidden", "routes", "also")
_OPTIONS = ("aspect", "state", "height", "moves_from", "ended_from", "leans_on")
# Each names checks that must have been run first.
_EARLIER = ("needs", "if_failed", "ended_from", "moves_from")


def counted_ids(rubric: Rubric) -> list[str]:
    """The checks that are left when the rubric's ``drop`` has been applied."""
    ids, dropped = list(rubric.checks), rubric.data["drop"]
    rubric.must_be_among(["drop"], "part or check", dropped, [*rubric.data.get("checks", {}), *ids])
    counted = [id for id in ids if id not in dropped and id.partition(".")[0] not in dropped]
    if not counted:
        raise rubric.fault(["checks"], "the rubric has no checks.")
    return counted


def compile_checks(rubric: Rubric, reference: Reference) -> tuple[Check, ...]:
    counted = counted_ids(rubric)
    # A dropped check still runs, for no points, if another asks how it went and its part is still set.
    parts, running = {id.partition(".")[0] for id in counted}, set(counted)
    for id, check in reversed(rubric.checks.items()):
        if id in running:
            named = (name for _, route in _routes(check) for key in _EARLIER for name in _listed(route, key))
            running.update(name for name in named if name.partition(".")[0] in parts)
    checks = tuple(_check(rubric, reference, id, id in counted) for id in rubric.checks if id in running)
    if not any(check.points for check in checks if check.counted):
        raise rubric.fault(["checks"], "no check is worth any points.")
    return checks


def _routes(check: dict[str, Any]) -> list[tuple[Key, dict[str, Any]]]:
    """Each route's key under the check, and its settings laid over the check's own."""
    shared = {key: value for key, value in check.items() if key not in _CHECK_KEYS}
    routes: list[tuple[Key, dict[str, Any]]] = [
        (["routes", n], route) for n, route in enumerate(check.get("routes", []))
    ]
    routes = (routes or [([], {})]) + ([(["also"], check["also"])] if "also" in check else [])
    return [(key, {**shared, **route}) for key, route in routes]


def _listed(route: dict[str, Any], key: str) -> list[str]:
    value = route.get(key, [])
    return [value] if isinstance(value, str) else list(value)


def _check(rubric: Rubric, reference: Reference, id: str, counted: bool) -> Check:
    check, key = rubric.checks[id], ["checks", *id.split(".", 1)]
    missing = [name for name in ("title", "points", "function") if name not in check]
    if missing:
        whole = [other for other, each in rubric.checks.items() if "function" in each and other != id]
        if len(rubric.documents) > 1 and "function" in missing and "title" in missing:
            rubric.must_be_among(key, "check", [id], whole)
        raise rubric.fault(key, f"a check needs {' and '.join(missing)}.")
    points = Decimal(str(check["points"]))
    if points != round(points, 4):
        raise rubric.fault([*key, "points"], "may have at most four decimal places.")
    owner, _, method = check["function"].partition(".")
    wanted = [name for names in rubric.data.get("files", {}).values() for name in names]
    rubric.must_be_among([*key, "function"], "name under [files] called", [owner], wanted)
    if method:
        methods = [name for name in dir(reference.work[owner]) if not name.startswith("__")]
        rubric.must_be_among(
            [*key, "function"], f"method of the reference's {owner} called", [method], methods
        )
    routes = [_route(rubric, reference, id, [*key, *more], route) for more, route in _routes(check)]
    also = routes.pop() if "also" in check else None
    part, hidden = id.partition(".")[0], check.get("hidden", False)
    return Check(id, part, check["title"], points, check["function"], tuple(routes), also, hidden, counted)


def _route(rubric: Rubric, reference: Reference, id: str, key: Key, route: dict[str, Any]) -> Route:
    ids = list(rubric.checks)
    of_states = route.get("kind") in OF_STATES
    for name in ("kind", "cases", *(() if of_states else ("call",))):
        if name not in route:
            raise rubric.fault(key, f"a check needs {name}.")
    if of_states and not {"state", "samples"} <= rubric.game.keys():
        raise rubric.fault([*key, "kind"], f"a {route['kind']} check needs state and samples under [game].")
    for name in _EARLIER:
        rubric.must_be_among([*key, name], "earlier check", _listed(route, name), ids[: ids.index(id)])
    rubric.must_be_among([*key, "leans_on"], "check", _listed(route, "leans_on"), ids)
    functions = [check["function"] for check in rubric.checks.values() if "function" in check]
    rubric.must_be_among([*key, "uses"], "graded function", _listed(route, "uses"), dict.fromkeys(functions))
    rubric.must_be_among([*key, "cases"], "function in cases.py called", [route["cases"]], reference.makers)

    options = {name: route[name] for name in _OPTIONS if name in route}
    fields = ["board"]
    if not of_states:
        try:
            templates = [route["call"], *route.get("stand_ins", {}).values()]
            fields = list(dict.fromkeys(field for template in templates for field in fields_of(template)))
            fields_of(route.get("shown", ""))
            options["call"] = as_code(route["call"])
            options["stand_ins"] = {name: as_code(code) for name, code in route.get("stand_ins", {}).items()}
            compile(options["call"], "call", "eval")
        except (ValueError, SyntaxError, LookupError) as error:
            raise rubric.fault(
                [*key, "call"], f"is not a Python expression with {{fields}}: {error}."
            ) from None
    questions = _questions(rubric, reference, key, {**route, "options": options, "fields": fields})
    lists = {name: tuple(route.get(name, ())) for name in ("needs", "if_failed", "uses")}
    return Route(route["kind"], questions, options, **lists, advice=route.get("advice", ""))


def _questions(
    rubric: Rubric, reference: Reference, key: Key, settings: dict[str, Any]
) -> tuple[Question, ...]:
    cases, maker = reference.cases(settings["cases"]), f"{settings['cases']}() in cases.py"
    if not cases or not all(isinstance(case, dict) for case in cases):
        raise rubric.fault([*key, "cases"], f"{maker} must give one or more dictionaries.")
    needed = {*settings["fields"], *fields_of(settings.get("shown", ""))}
    for case in cases:
        if not needed <= case.keys():
            rubric.must_be_among([*key, "call"], f"field from {maker} called", sorted(needed), case)
    try:
        return tuple(make_question(case, settings, reference) for case in cases)
    except (Fault, Excused) as fault:
        raise rubric.fault(
            key, f"the reference fails this check: it {str(fault) or 'is excused from a case.'}"
        ) from None
    except NameError as error:
        if (
            error.name
            and f"'{error.name}'" in str(error)
            and error.name in settings["options"].get("call", "")
        ):
            known = [name for name, value in reference.namespace.items() if callable(value)]
            rubric.must_be_among([*key, "call"], "function", [error.name], known)
        raise
