"""Mending the slips in one function. Each error leads to the next, as it would for the student."""

from dataclasses import dataclass

from grader.judge.repair.workshop import Version, Workshop

MOST_SLIPS = 3
"""In one submission."""
MOST_SUGGESTIONS = 10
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
        """At most ``room`` slips whose mending gains points and loses none."""
        return self._from(Mended(self.start), room)

    def _from(self, so_far: Mended, room: int) -> Mended | None:
        """The first way that makes the function right. Failing that, the first that helps and is no guess."""
        failed = so_far.version.marking.failed(self.function, self.with_hidden)
        helpful = None
        for edit, sentence, is_guess in self.workshop.suggest(so_far.version, failed[0], MOST_SUGGESTIONS):
            if not self.workshop.can_grade:
                break
            version = self.workshop.grade(so_far.version, edit)
            if self._symptoms(version) == self._symptoms(so_far.version):
                continue
            step = Mended(version, (*so_far.slips, sentence), so_far.has_guess or is_guess)
            further = self._from(step, room - 1) if room > 1 and not self._is_right(step) else None
            for each in filter(None, (further, step)):
                if each.version.marking.improves_on(self.start.marking, self.with_hidden):
                    if self._is_right(each):
                        return each
                    helpful = helpful or (None if each.has_guess else each)
        return helpful

    def _is_right(self, mended: Mended) -> bool:
        return not mended.version.marking.failed(self.function, self.with_hidden)

    def _symptoms(self, version: Version) -> list[object]:
        """An edit that leaves all of this as it was has mended nothing."""
        symptoms: list[object] = []
        for mark in version.marking.failed(self.function, self.with_hidden):
            accident = self.workshop.accident(version, mark)
            frames = (
                [each for each in accident.frames if version.draft.has(each.path, each.line)]
                if accident
                else []
            )
            lines = [version.draft.origin(each.path, each.line) for each in frames if not mark.hit_limit]
            symptoms.append(
                (mark.check.id, mark.verdict, mark.outcome and mark.outcome.behaviour, lines[-1:])
            )
            symptoms.append(accident and accident.sentence)
        return symptoms
