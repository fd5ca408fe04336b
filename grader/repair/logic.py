"""Looking for the one line that holds a mistake of logic, by finding a small change that puts it right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from grader.compare.score import score_of
from grader.judge.marking import StoppedAt
from grader.judge.outcomes import Mark
from grader.model.messages import Rewrite
from grader.repair.draft import Line
from grader.repair.sieves import AS_IT_IS, MOST_STEPS, CaseRun, Sieve, layers, sample_of, try_edits
from grader.repair.spectrum import Spectrum
from grader.repair.workshop import Version, Workshop, is_seen

MOST_EDITS = (400, 500, 900)
"""For one function, from each of the ``TIERS`` in ``grader.repair.edits.logic``."""
MOST_PROOFS = 5
_AT_ONCE = 32
_SECOND_CHANCES = 4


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
        self._sieves: list[Sieve] = []
        self._starved: list[Rewrite] = []
        self._editable: set[Line] = set()
        """The lines that ran, less those of functions that are cleared by their own checks."""
        self._furthest = Counter[Line]()
        """For each line, the most sieves that an edit of it got through."""

    def run(self) -> Version | None:
        """The work with one edit that makes the function right."""
        if not self._failed or not self._observe():
            return None
        for proofs, edit in enumerate(self._survivors()):
            if proofs == MOST_PROOFS or not self._workshop.can_grade:
                break
            try:
                version = self._workshop.grade(self._start, edit, self._refutes)
            except StoppedAt as refuted:
                failed = [refuted.mark] if refuted.mark.check.function == self._function else []
            else:
                if version.puts_right(self._start, self._function, self._with_hidden):
                    return version
                failed = version.failed(self._function, self._with_hidden)
            # The case that caught this edit will catch others like it.
            for mark in [mark for mark in failed if mark.failures][:1]:
                stand_ins = self._start.marking.marks[mark.check.id].stand_ins
                self._sieves.append(Sieve(replace(mark, stand_ins=stand_ins), [mark.failures[0].question]))
        return None

    def _refutes(self, mark: Mark) -> bool:
        """Whether a check that must pass has failed, and no fault that was there before can excuse it."""
        check, runs = mark.check, self._start.marking.runs
        faulty = {name for name, run in runs.items() if run.fails} - {self._function}
        replaced = set().union(*mark.stand_ins.replaces.values()) if mark.stand_ins else set()
        must_pass = check.counted and is_seen(check, self._with_hidden) and check.function not in faulty
        must_pass = must_pass and any(mark.bears_on(each.check) for each in self._failed)
        return must_pass and bool(mark.failures) and faulty <= replaced and not mark.used

    def most_promising(self) -> list[Line]:
        """Where no edit is right, the line whose edits came clearly nearest to it, if there is one."""
        counts = [*(count for _, count in self._furthest.most_common(2)), 0, 0]
        return [self._furthest.most_common(1)[0][0]] if counts[0] > max(counts[1], 1) else []

    def standing_out(self) -> list[Line]:
        """The lines that go with failing."""
        return self._spectrum.standing_out(self._editable)

    def _observe(self) -> bool:
        """Run some cases without any edit, to learn their lines and their cost. True if any of them fails."""
        marking = self._start.marking
        seen = (mark for mark in marking.runs[self._function].marks if is_seen(mark.check, self._with_hidden))
        by_check = []
        for sample in map(
            sample_of, [*self._failed, *(mark for mark in seen if mark.passed and mark.outcome)]
        ):
            for runs in (
                try_edits(self._workshop, marking.exam, [AS_IT_IS], sample) if sample.questions else ()
            ):
                if _is_too_long(sample.mark, runs):
                    continue
                by_check.append(layers(sample, runs))
                for run in runs:
                    self._spectrum.add(
                        run.failed, (line for line in run.lines if self._start.draft.has(*line))
                    )
        self._sieves = [sieve for layer in zip_longest(*by_check) for sieve in layer if sieve]
        return bool(self._spectrum.weights())

    def _survivors(self) -> Iterator[Rewrite]:
        workshop, weights = self._workshop, self._spectrum.weights()
        for tier, most in enumerate(MOST_EDITS):
            if not workshop.can_try:
                return
            proposals = workshop.suggest(self._start, self._failed[0], most, weights, tier)
            edits, self._starved = [each.edit for each in proposals], []
            self._editable |= {(path, line) for path, lines in edits for line, _ in lines}
            for at in range(0, len(edits), _AT_ONCE):
                yield from self._sifted(edits[at : at + _AT_ONCE])
            # Right code may need many more steps than wrong code that stops early.
            yield from self._sifted(self._starved[:_SECOND_CHANCES], MOST_STEPS)

    def _sifted(self, edits: list[Rewrite], steps: int = 0) -> Iterator[Rewrite]:
        """Sieves may be added while the caller has an edit. Those that are left then meet the new ones."""
        done = 0
        while edits:
            for sieve in (replace(each, steps=steps or each.steps) for each in self._sieves[done:]):
                tried = list(
                    zip(
                        edits, try_edits(self._workshop, self._start.marking.exam, edits, sieve), strict=False
                    )
                )
                self._starved += (
                    edit for edit, runs in tried if any(run.steps > sieve.steps for run in runs)
                )
                edits = [edit for edit, runs in tried if not any(run.failed for run in runs)]
                done += 1
                for path, lines in edits:
                    self._furthest[path, lines[0][0]] = max(self._furthest[path, lines[0][0]], done)
            if edits:
                yield edits.pop(0)


def _is_too_long(mark: Mark, runs: Sequence[CaseRun]) -> bool:
    """Whether this check is meant to be slow, as a series of games is, and no trial would see a case end."""
    is_slow = bool(mark.outcome and mark.outcome.body.seconds) and not mark.hit_limit
    return is_slow and all(run.steps > MOST_STEPS for run in runs)
