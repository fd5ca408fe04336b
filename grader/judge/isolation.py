"""The marking rule: a function is charged for its own faults, and not for those of the functions it uses.

A function that is right as handed in passes. One that is not is asked again with the faulty functions
replaced by right ones, and if it used any of them, only that run counts. The work here is to find which
functions are faulty, since one that failed as handed in may itself be only a victim.
"""

from collections.abc import Callable, Mapping, Set
from dataclasses import replace

from grader.judge.outcomes import Run

AskAgain = Callable[[str, frozenset[str]], Run]
"""Asks all the checks of a function, with these others replaced."""


def isolate(first: Mapping[str, Run], ask_again: AskAgain, has_reference: bool) -> dict[str, Run]:
    """The run that counts for each function. Without the reference, one that needs a stand-in waits.

    A ``first`` run is as handed in, unless it had stand-ins. Then it counts only if nothing failed in it.
    """
    trials = _Trials(first, ask_again, has_reference)
    suspects = _failing(first)
    # With every other suspect replaced, whatever still fails has a fault of its own.
    while not (faulty := _failing(alone := trials.with_replaced(suspects))) <= suspects:
        suspects |= faulty
    charged: set[str] = set()
    while True:
        runs = trials.with_replaced(faulty | charged)
        failing = _failing(runs)
        if faulty - failing:
            faulty &= failing
        elif unexplained := [name for name in runs if name in failing - faulty - charged]:
            # These excuse each other, and an excuse must trace back to a function that loses points.
            charged.add(next((name for name in unexplained if _uses_itself(name, alone)), unexplained[0]))
        else:
            return runs


def _failing(runs: Mapping[str, Run]) -> set[str]:
    return {name for name, run in runs.items() if run.fails}


def _uses_itself(name: str, runs: Mapping[str, Run]) -> bool:
    reached = list(runs[name].used)
    for each in reached:
        reached += runs[each].used.difference(reached)
    return name in reached


class _Trials:
    """Asks functions again, and never twice in a way that would go the same."""

    def __init__(self, first: Mapping[str, Run], ask_again: AskAgain, has_reference: bool) -> None:
        self._first, self._ask_again, self._has_reference = dict(first), ask_again, has_reference
        self._done: dict[str, list[tuple[frozenset[str], Run]]] = {name: [] for name in first}
        # Functions that are right as handed in, each with the faulty ones whose stand-ins would break it.
        self._suited: dict[str, frozenset[str]] = {}

    def with_replaced(self, replaced: Set[str]) -> dict[str, Run]:
        return {name: self._run(name, self._with_suited(replaced - {name}) - {name}) for name in self._first}

    def _with_suited(self, replaced: Set[str]) -> frozenset[str]:
        """A function that works only beside its faulty helper goes with it, or its callers would pay."""
        return frozenset(replaced).union(name for name, used in self._suited.items() if used & replaced)

    def _run(self, name: str, replaced: frozenset[str]) -> Run:
        own = self._first[name]
        is_settled = not own.fails and not (own.is_blocked and self._has_reference)
        if own.used and own.used <= replaced and is_settled:
            return own
        if own.used or (own.is_sealed and not own.passed):
            stood_in = own
            own = self._first[name] = self._ask_again(name, frozenset())
            if own.passed and stood_in.fails:
                self._suited[name] = stood_in.used
        has_no_code = not any(mark.tried or mark.is_partial for mark in own.marks)
        if not replaced or has_no_code or (own.passed and not own.is_partial):
            return own
        again = next((run for tried, run in self._done[name] if run.used <= replaced <= tried), None)
        if again is None:
            again = self._ask_again(name, replaced)
            self._done[name].append((replaced, again))
        if not again.used or (own.passed and not _fails_on_new_cases(again, own)):
            return own
        if again.review_reason:
            return replace(own, review_reason=again.review_reason)
        return again


def _fails_on_new_cases(again: Run, own: Run) -> bool:
    """A function that was right as handed in answers only for the cases that a faulty helper kept from it."""
    judged = {id(question) for mark in own.marks for outcome in mark.tried for question in outcome.judged}
    return any(id(failure.question) not in judged for mark in again.marks for failure in mark.failures)
