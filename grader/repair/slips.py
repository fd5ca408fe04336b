"""Mending the slips in one function. Each error leads to the next, as it would for the student."""

from collections.abc import Iterator
from dataclasses import dataclass

from grader.judge.outcomes import Mark
from grader.model.messages import Rewrite
from grader.repair.sieves import spread
from grader.repair.workshop import Version, Workshop

MOST_SLIPS = 3
"""In one submission."""
MOST_SUGGESTIONS = 16
"""For one failure."""


@dataclass(frozen=True)
class Mended:
    version: Version
    slips: tuple[str, ...] = ()
    has_guess: bool = False


@dataclass(frozen=True)
class SlipSearch:
    workshop: Workshop
    start: Version
    function: str
    with_hidden: bool

    def run(self, room: int) -> Mended | None:
        """The fewest mends that make the function right. Failing that, the plain ones that help most."""
        helpful, best = None, self.start
        for each in self._breadth_first(room):
            if each.version.puts_right(self.start, self.function, self.with_hidden):
                return each
            if not each.has_guess and each.version.improves_on(best, self.with_hidden):
                helpful, best = each, each.version
        return helpful

    def _breadth_first(self, room: int) -> Iterator[Mended]:
        queue, seen = [Mended(self.start)], [self.start.draft]
        for so_far in queue:
            failed = so_far.version.failed(self.function, self.with_hidden)
            if not failed or len(so_far.slips) == room:
                continue
            for edit, sentence, is_guess in self.workshop.suggest(
                so_far.version, failed[0], MOST_SUGGESTIONS
            ):
                if not self.workshop.can_grade:
                    return
                if (draft := so_far.version.draft.with_edit(edit)) in seen:
                    continue
                seen.append(draft)
                if all(self._is_futile(so_far.version, edit, is_guess, mark) for mark in spread(failed)):
                    continue
                version = self.workshop.grade(so_far.version, edit)
                if self._symptoms(version) != self._symptoms(so_far.version):
                    queue.append(Mended(version, (*so_far.slips, sentence), so_far.has_guess or is_guess))
                    yield queue[-1]

    def _is_futile(self, base: Version, edit: Rewrite, is_guess: bool, mark: Mark) -> bool:
        """Most mends miss. A few cases show that cheaply, where a whole grading may take a minute."""
        sample = spread(mark.failures)
        crashes = [failure.accident for failure in sample if failure.accident]
        if not sample or 0 < len(crashes) < len(sample) or any(crash.hit_limit for crash in crashes):
            return False
        after = self.workshop.glance(base, edit, mark, [failure.question for failure in sample]).failures
        if crashes:
            return len(after) == len(crashes) and all(
                crash.is_like(each.accident) for crash, each in zip(crashes, after, strict=True)
            )
        if is_guess:
            return any(not failure.accident for failure in after)
        return [each.finding.signature for each in after] == [each.finding.signature for each in sample]

    def _symptoms(self, version: Version) -> list[object]:
        """An edit that leaves all of this as it was has mended nothing."""
        symptoms: list[object] = []
        for mark in version.failed(self.function, self.with_hidden):
            symptoms += (mark.check.id, mark.verdict, mark.outcome and mark.outcome.behaviour)
            # Where a limit strikes is a matter of chance.
            if (accident := self.workshop.accident(version, mark)) and not accident.hit_limit:
                lines = [(frame.path, frame.line) for frame in accident.frames[-1:]]
                symptoms += (
                    accident.sentence,
                    [version.draft.origin(*at) for at in lines if version.draft.has(*at)],
                )
        return symptoms
