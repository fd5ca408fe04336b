"""Looking for the line that holds a mistake of logic, by finding a small change that puts it right."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from grader.compare.score import score_of
from grader.judge.marking import StoppedAt
from grader.judge.outcomes import Mark
from grader.model.messages import Rewrite
from grader.repair.draft import Line
from grader.repair.sieves import MOST_STEPS, Sifter
from grader.repair.spectrum import MOST_LINES, Spectrum, likeliest
from grader.repair.workshop import Version, Workshop, is_seen

MOST_EDITS = (400, 500, 900)
"""For one function, from each of the ``TIERS`` in ``grader.repair.edits.logic``."""
_WHEN_NONE_CAME_NEAR = 200
"""From the last tier, if no earlier edit has put even one failing case right."""
MOST_PROOFS = 5
_AT_ONCE = 100
# Right code may need many times the steps of wrong code that stops early.
_SECOND_CHANCES, _MORE_STEPS = 3, 25


class Repaired(NamedTuple):
    version: Version
    sentence: str
    """What students are told of the edit, if there is more to say than that a change there works."""
    lines: list[Line]
    """The edit's own, and then others where an edit gets every trial right and the fault may as well be."""


class LogicSearch:
    def __init__(self, workshop: Workshop, start: Version, function: str, with_hidden: bool) -> None:
        self._workshop = workshop
        self._start = start
        self._function = function
        self._with_hidden = with_hidden
        # A check that gives a score takes any number, so it cannot show that an edit is right.
        failed = start.failed(function, with_hidden)
        self._failed = [mark for mark in failed if mark.failures and not score_of(mark.check)]
        self._spectrum = Spectrum()
        self._sifter = Sifter(start.marking.exam)
        self._proofs = MOST_PROOFS
        self._editable: set[Line] = set()
        """The lines that ran, less those of functions that are cleared by their own checks."""
        self._passed = Counter[Rewrite]()
        """For each edit, the sieves that it has got through."""
        self._starved: list[Rewrite] = []
        self._sentences: dict[Rewrite, str] = {}

    def run(self) -> Repaired | None:
        """The work with one edit that makes the function right."""
        if not self._failed or not self._observe():
            return None
        found = None
        for tier in range(len(MOST_EDITS)):
            if not (self._proofs and self._sifter.can_try):
                break
            if repaired := self._first_right(self._survivors(tier, found.lines if found else ())):
                found = repaired._replace(lines=[*repaired.lines, *found.lines]) if found else repaired
                # An edit of a line that serves sound functions may only make up for a fault in this one.
                if not all(map(self._is_shared, found.lines)):
                    break
        return found

    def _first_right(self, edits: list[Rewrite]) -> Repaired | None:
        while edits and self._proofs and self._workshop.can_grade:
            edit, *edits = edits
            if version := self._proved(edit):
                own = {(edit[0], line) for line, _ in edit[1]}
                rivals = (line for line in dict.fromkeys(map(_line_of, edits)) if line not in own)
                return Repaired(version, self._sentences[edit], [_line_of(edit), *rivals])
            edits = self._sifted(edits)
        return None

    def _proved(self, edit: Rewrite) -> Version | None:
        self._proofs -= 1
        try:
            version = self._workshop.prove(self._start, edit, self._function, self._refutes)
        except StoppedAt as refuted:
            failed = [refuted.mark] if refuted.mark.check.function == self._function else []
        else:
            if version.puts_right(self._start, self._function, self._with_hidden):
                return version
            failed = version.failed(self._function, self._with_hidden)
        for mark in [mark for mark in failed if mark.failures][:1]:
            stand_ins = self._start.marking.marks[mark.check.id].stand_ins
            self._sifter.add(replace(mark, stand_ins=stand_ins), mark.failures[0].question)
        return None

    def _refutes(self, mark: Mark) -> bool:
        """Whether a check that must pass has failed, and no fault that was there before can excuse it."""
        check, runs = mark.check, self._start.marking.runs
        must_pass = check.counted and is_seen(check, self._with_hidden) and bool(mark.failures)
        must_pass = must_pass and any(mark.bears_on(each.check) for each in self._failed)
        if (
            check.function == self._function
            and mark.stand_ins == self._start.marking.marks[check.id].stand_ins
        ):
            return must_pass
        faulty = {name for name, run in runs.items() if run.fails} - {self._function}
        replaced = set().union(*mark.stand_ins.replaces.values()) if mark.stand_ins else set()
        return must_pass and check.function not in faulty and faulty <= replaced and not mark.used

    def suspects(self, is_one_fault: bool) -> list[Line]:
        """Where no edit is right, the few lines among which the fault is, if it can be narrowed so far.

        Real work often has several faults. Unless it is known to have one, no line that ran can be ruled out.
        """
        nearness = Counter[Line]()
        for edit, passed in self._passed.items():
            nearness[_line_of(edit)] = max(nearness[_line_of(edit)], passed)
        weights = self._spectrum.weights()
        pool = self._editable.intersection(self._spectrum.always_run() if is_one_fault else weights)
        # A line that serves a sound function too is trusted, unless its edits come nearer than the others'.
        shared = set(filter(self._is_shared, pool))
        best = max((nearness[line] for line in pool - shared), default=-1)
        pool -= {line for line in shared if nearness[line] <= best}
        if is_one_fault:
            return likeliest(pool, nearness, weights)
        return sorted(pool) if len(pool) <= MOST_LINES else []

    def _is_shared(self, line: Line) -> bool:
        return not self._start.holds(self._function, [line]) and line in self._run_by_sound_functions

    @cached_property
    def _run_by_sound_functions(self) -> set[Line]:
        lines: set[Line] = set()
        for run in self._start.marking.runs.values():
            for mark in run.marks[:1] if run.passed else ():
                if mark.outcome and is_seen(mark.check, self._with_hidden):
                    lines |= self._sifter.lines_run(mark)
        return lines

    def _observe(self) -> bool:
        """Run some cases without any edit, to learn their lines and their cost. True if any of them fails."""
        own = self._start.marking.runs[self._function].marks
        passed = (
            each for each in own if each.passed and each.outcome and is_seen(each.check, self._with_hidden)
        )
        for mark in (*self._failed, *passed):
            for run in self._sifter.observe(mark):
                self._spectrum.add(run.failed, (line for line in run.lines if self._start.draft.has(*line)))
        return bool(self._spectrum.weights())

    def _survivors(self, tier: int, but_for: Collection[Line]) -> list[Rewrite]:
        """The edits of one tier that get through every sieve, likeliest first."""
        weights = self._spectrum.weights()
        is_hopeless = tier > 1 and not any(self._passed.values())
        most = _WHEN_NONE_CAME_NEAR if is_hopeless else MOST_EDITS[tier]
        proposals = self._workshop.suggest(self._start, self._failed[0], most, weights, tier)
        # A branch that only failing cases take shows that their case is not missing, but wrong.
        proposals = [each for each in proposals if not (each.is_guess and self._spectrum.has_failing_branch)]
        edits = [each.edit for each in proposals if each.edit not in self._sentences]
        self._sentences |= {each.edit: each.sentence for each in proposals}
        self._editable |= set(map(_line_of, edits))
        edits, self._starved = [edit for edit in edits if _line_of(edit) not in but_for], []
        found = [
            each for at in range(0, len(edits), _AT_ONCE) for each in self._sifted(edits[at : at + _AT_ONCE])
        ]
        if found:
            return found
        starved = sorted(self._starved, key=lambda edit: -self._passed[edit])
        return self._sifted(starved[:_SECOND_CHANCES], _MORE_STEPS)

    def _sifted(self, edits: list[Rewrite], more_steps: int = 1) -> list[Rewrite]:
        """Those that get through every sieve. None meets a sieve again that it has passed."""
        for done, usual in enumerate(self._sifter.sieves):
            sieve = replace(usual, steps=min(usual.steps * more_steps, MOST_STEPS))
            waiting = [edit for edit in edits if self._passed[edit] == done]
            for edit, runs in zip(waiting, self._sifter.tried(waiting, sieve), strict=False):
                failure = next((run for run in runs if run.failed), None)
                self._passed[edit] += failure is None
                if failure and failure.steps > sieve.steps:
                    self._starved.append(edit)
        return [edit for edit in edits if self._passed[edit] == len(self._sifter.sieves)]


def _line_of(edit: Rewrite) -> Line:
    return edit[0], edit[1][0][0]
