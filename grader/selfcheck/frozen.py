"""A plan as a file, for the self-check and the platform bundles."""

import json
import re
from dataclasses import dataclass
from importlib.util import find_spec

from grader.errors import GraderError
from grader.model.codec import decode, encode
from grader.model.plan import Check, Mistake, Plan
from grader.suites.passes_test import OLDEST_PYTEST, is_test

PLAN_FILE = "plan.json"
_VERSION = 2


@dataclass(frozen=True)
class Frozen:
    plan: Plan
    withheld: int = 0
    """How many checks were taken out."""


def for_students(plan: Plan, mistakes: tuple[Mistake, ...] = ()) -> Frozen:
    """Without the reference, hidden checks and secret opponents. The ``mistakes`` must hold no code."""
    visible = tuple(check for check in plan.checks if not _is_secret(check))
    judged = {check.function for check in visible}
    units = {function: unit for function, unit in plan.units.items() if function in judged}
    # Field by field, so that whatever a plan gains later stays out until it is named here.
    public = Plan(
        plan.name,
        plan.title,
        plan.outline,
        visible,
        plan.given,
        plan.probes,
        units,
        domain=plan.domain,
        adapter=plan.adapter,
        renamed=plan.renamed,
        withdrawn=plan.withdrawn,
        limits=plan.limits,
        mistakes=mistakes,
        data=plan.data,
        needs_pytest=any(map(is_test, visible)),
        manual=plan.manual,
        game=plan.game if any(check.match for check in visible) else "",
    )
    return Frozen(public, sum(_is_secret(check) and check.counted for check in plan.checks))


def _is_secret(check: Check) -> bool:
    return check.hidden or (check.match is not None and check.match.opponent.is_secret)


def pytest_wanted(plan: Plan) -> str:
    """What follows "needs", where pytest is missing or too old. Otherwise it is empty.

    A frozen plan travels with the grader's own code, but not with pytest.
    """
    if not plan.needs_pytest:
        return ""
    if find_spec("pytest") is None:
        return "pytest"
    from importlib import metadata  # slow to import

    versions = (str(check.body.options["oldest_pytest"]) for check in plan.checks if is_test(check))
    needed = max(versions, key=_numbers, default=OLDEST_PYTEST)
    try:
        installed = metadata.version("pytest")  # one that is very old cannot even be imported
    except metadata.PackageNotFoundError:
        return ""
    return (
        f"pytest {needed} or later, and {installed} is too old"
        if _numbers(installed) < _numbers(needed)
        else ""
    )


def _numbers(version: str) -> list[int]:
    return [*map(int, re.findall("[0-9]+", version)[:2])]


def freeze(frozen: Frozen) -> bytes:
    return json.dumps({"version": _VERSION, **encode(frozen)}, separators=(",", ":")).encode()


def thaw(text: bytes) -> Frozen:
    data = json.loads(text)
    if data.get("version") != _VERSION:
        raise GraderError(f"{PLAN_FILE} was written by another version of the grader")
    return decode(Frozen, data)
