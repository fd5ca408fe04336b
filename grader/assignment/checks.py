"""Compiling a rubric's checks, and catching what a schema cannot: a name that refers to nothing."""

from decimal import Decimal

from grader.assignment.reference import Reference
from grader.assignment.rehearsal import check_game
from grader.assignment.routes import EARLIER, compile_route, drafts_of
from grader.assignment.rubric import Rubric
from grader.assignment.spelling import nearest, suggestion
from grader.model.plan import Check


def counted_ids(rubric: Rubric) -> list[str]:
    """The checks that are left when the rubric's ``drop`` has been applied."""
    ids, dropped = list(rubric.checks), rubric.data["drop"]
    for document in rubric.documents:
        for name in document.data.get("drop", []):
            if name not in (known := [*rubric.data.get("checks", {}), *ids]):
                raise document.fault(
                    ["drop"], f"there is no part or check {name!r}. {suggestion(name, known)}"
                )
    counted = [id for id in ids if id not in dropped and id.partition(".")[0] not in dropped]
    if not counted:
        raise rubric.fault(["drop" if ids else "checks"], "this leaves the rubric with no checks.")
    return counted


def compile_checks(rubric: Rubric, reference: Reference) -> tuple[Check, ...]:
    counted = counted_ids(rubric)
    check_game(rubric, reference)
    # A dropped check still runs, for no points, if another asks how it went and its file is still set.
    homes = {name: file for file, names in rubric.data["files"].items() for name in names}
    files = {
        id: homes.get(check.get("function", "").partition(".")[0]) for id, check in rubric.checks.items()
    }
    running, still_set = set(counted), {files[id] for id in counted}
    for id in reversed(rubric.checks):
        if id in running:
            named = (name for draft in drafts_of(rubric, id) for key in EARLIER for name in draft.listed(key))
            running.update(name for name in named if name in files and files[name] in still_set)
    checks = tuple(_check(rubric, reference, id, id in counted) for id in rubric.checks if id in running)
    if not any(check.points for check in checks if check.counted):
        raise rubric.fault(["checks"], "no check is worth any points.")
    return checks


def _check(rubric: Rubric, reference: Reference, id: str, counted: bool) -> Check:
    check, key = rubric.checks[id], ["checks", *id.split(".", 1)]
    missing = [name for name in ("title", "points", "function") if name not in check]
    if missing:
        whole = [other for other, each in rubric.checks.items() if "function" in each and other != id]
        is_change = len(rubric.documents) > 1 and "function" in missing
        if is_change and ("title" in missing or nearest(id, whole, 0.8)):
            rubric.must_be_among(key, "check", [id], whole)
        raise rubric.fault(key, f"a check needs {' and '.join(missing)}.")
    if not all(id.split(".", 1)):
        raise rubric.fault(key, "a check is named [checks.PART.NAME].")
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
    routes = [compile_route(draft, reference) for draft in drafts_of(rubric, id)]
    also = routes.pop() if "also" in check else None
    part, hidden = id.partition(".")[0], check.get("hidden", False)
    return Check(id, part, check["title"], points, check["function"], tuple(routes), also, hidden, counted)
