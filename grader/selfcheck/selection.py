"""Checking one part of an assignment."""

from dataclasses import replace

from grader.errors import UsageError
from grader.intake.names import listed, quoted
from grader.model.module_names import owner_of
from grader.model.plan import Check, Plan


def select(plan: Plan, word: str) -> Plan:
    """A plan that scores only a part, a check or a file, with the verdicts that the whole plan would give."""
    chosen = {check.id for check in _named(plan, word)}
    # The others still run where they must, to learn whether the functions that these use are sound.
    checks = (replace(check, counted=check.id in chosen) for check in plan.checks)
    return replace(plan, checks=tuple(checks))


def parts(plan: Plan) -> str:
    return listed((check.part for check in plan.checks if check.counted), 50)


def _named(plan: Plan, word: str) -> list[Check]:
    key = word.lower().replace("\\", "/").removeprefix("./")
    counted = [check for check in plan.checks if check.counted]
    held = (wanted for wanted in plan.outline.wanted if wanted.file.lower() in (key, f"{key}.py"))
    in_file = {name for wanted in held for name in (wanted.name, wanted.file)}
    found = [check for check in counted if key in (check.part.lower(), check.id.lower())] or [
        check for check in counted if owner_of(check.function) in in_file
    ]
    if not found:
        raise UsageError(f"There is no part called {quoted(word)}. The parts are {parts(plan)}.")
    return found
