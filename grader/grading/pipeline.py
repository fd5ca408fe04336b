"""One submission, from its first question to its result. ``Pipeline.judge`` has the steps in order."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from grader.games.judge.domain import GameInJudge
from grader.judge.constructors import faulty_constructors
from grader.judge.examination import Examination
from grader.judge.feedback import Feedback, blank
from grader.judge.investigation import Clues, Suspect, investigate
from grader.judge.marking import Marking, mark_work
from grader.judge.misconceptions import Diagnoser
from grader.judge.outcomes import Mark
from grader.judge.review_reasons import as_notes, review_reasons
from grader.judge.rules import with_rules
from grader.judge.same_fault import followers
from grader.judge.session import OutOfTime
from grader.judge.trimming import trimmed
from grader.model.messages import CrashKind
from grader.model.note import Note, NoteKind
from grader.model.plan import Plan
from grader.model.result import CheckResult, Result, Status, Verdict
from grader.model.submission import Submission
from grader.repair.search import Discoveries, find_repairs
from grader.sandbox.sandbox import Sandbox
from grader.suites import PYTEST_ENTRY

_SEARCH_STOPPED = "The search for slips stopped at the time limit for a whole submission."


class Pipeline:
    def __init__(self, plan: Plan, sandbox: Sandbox) -> None:
        if plan.needs_pytest:
            sandbox.use_entry(PYTEST_ENTRY)
        self._plan = plan
        self._sandbox = sandbox
        self.domain = GameInJudge(plan)
        self.diagnoser = Diagnoser(sandbox, plan, self.domain)

    def examination(self, submission: Submission) -> Examination:
        return Examination(self._sandbox, self._plan, self.domain, submission)

    def judge(self, submission: Submission) -> Result:
        plan = self._plan
        with self.examination(submission) as exam:
            marking = with_rules(mark_work(exam))
            clues = self._diagnose(marking)
            found = Discoveries()
            if plan.repairs and marking.is_finished and marking.runs:
                named = {marking.marks[id].check.function for id in clues if clues[id].misconception}
                found = find_repairs(marking, self._sandbox, named)
            clues = _investigated(marking, clues, found.suspects)
            still_failing = self._still_failing(found.mended.marking) if found.mended else None

        feedback = Feedback(marking)
        results = {
            id: feedback.result(mark, clues[id]) for id, mark in marking.marks.items() if mark.check.counted
        }
        match_doubts: list[str] = []
        was_cut_short = not marking.is_finished or not found.is_finished or _has_waited(marking)
        if any(check.match for check in plan.checks):
            from grader.matches.marking import play_matches, play_mended  # slow to import

            matches = play_matches(plan, self._sandbox, submission, [*results.values()])
            results |= matches.results
            match_doubts, was_cut_short = matches.doubts, was_cut_short or matches.was_cut_short
            if still_failing is not None:
                still_failing += play_mended(plan, self._sandbox, found, matches, still_failing)
        checks = [
            feedback.places.with_code(results[check.id])
            if check.id in results
            else blank(check, Verdict.SKIPPED, "Not run: the total time was used up.")
            for check in plan.checks
            if check.counted
        ]

        doubts = list(submission.doubts)
        if not marking.is_finished:
            text = f"Grading stopped at the limit of {plan.limits.total_seconds:g} s for a whole submission."
            doubts.append(Note(NoteKind.GRADING_STOPPED, text))
        doubts += review_reasons(marking, [id for id in clues if clues[id].is_endless])
        doubts += (note for note in as_notes(match_doubts) if note not in doubts)
        notes = [*doubts, *submission.notes, *exam.loader.notes()]
        notes += [Note(NoteKind.OWN_NAME, text) for text in self.domain.remarks(exam.names)]
        if not found.is_finished:
            notes.append(Note(NoteKind.SEARCH_STOPPED, _SEARCH_STOPPED))

        total = sum((check.score for check in checks), Decimal(0))
        status = Status.NEEDS_REVIEW if doubts else Status.GRADED
        result = Result(
            plan.name,
            status,
            total,
            plan.max_score,
            tuple(checks),
            tuple(notes),
            repairs=tuple(found.repairs),
            extra_credit=plan.extra_credit,
        )
        return replace(trimmed(result), still_failing=still_failing, was_cut_short=was_cut_short)

    def _diagnose(self, marking: Marking) -> dict[str, Clues]:
        """What must be known even if the search for repairs uses up the time: endless loops, and hints."""
        clues, failed = dict.fromkeys(marking.marks, Clues()), _failed(marking)
        with suppress(OutOfTime):
            for id, mark in failed.items():
                if _stopped_at_a_limit(mark):
                    clues[id] = investigate(mark, marking.exam, clues[id])
                clues[id] = replace(clues[id], behaviour=self.diagnoser.behaviour(mark, marking.exam))
        digests = {
            id: digest for id, mark in failed.items() if not mark.follows and (digest := clues[id].behaviour)
        }
        with suppress(OutOfTime):
            for id, digest in digests.items():
                clues[id] = replace(clues[id], misconception=self.diagnoser.misconception(failed[id], digest))
            named = [each.misconception for each in clues.values() if each.misconception]
            for id, digest in digests.items():
                if not clues[id].misconception:
                    mistake = self.diagnoser.explaining(failed[id], digest, named)
                    clues[id] = replace(clues[id], named_elsewhere=mistake)
        for id, mark in failed.items():
            if mark.stand_ins and mark.outcome and clues[id].behaviour and not clues[id].misconception:
                # A digest of short answers can be read by trying them all.
                clues[id] = replace(clues[id], behaviour=mark.outcome.verdicts)
        return clues

    def _still_failing(self, mended: Marking) -> tuple[CheckResult, ...]:
        """A slip hides the other mistakes in its function. Staff group students by those too."""
        clues, feedback = _investigated(mended, self._diagnose(mended), {}), Feedback(mended)
        failed = (mark for mark in mended.marks.values() if mark.check.counted and not mark.passed)
        return tuple(
            feedback.places.with_code(feedback.result(mark, clues[mark.check.id])) for mark in failed
        )


def _investigated(
    marking: Marking, known: Mapping[str, Clues], suspects: Mapping[str, Suspect]
) -> dict[str, Clues]:
    """Only the check that tells a fault is worth asking again."""
    exam, failed = marking.exam, _failed(marking)
    clues = {id: replace(each, suspect=suspects.get(id)) for id, each in known.items()}
    follows = followers(marking.marks.values(), clues)
    for id, mark in failed.items():
        if not _stopped_at_a_limit(mark):
            clues[id] = investigate(mark, exam, clues[id], asks_again=id not in follows)
    with suppress(OutOfTime):
        tellers = (mark for id, mark in failed.items() if id not in follows)
        for id, owner, earlier in faulty_constructors(tellers, exam):
            clues[id] = replace(clues[id], constructor=owner)
            if earlier:
                follows = {each: earlier if teller == id else teller for each, teller in follows.items()}
                follows[id] = earlier
    return {id: replace(each, follows=follows.get(id)) for id, each in clues.items()}


def _failed(marking: Marking) -> dict[str, Mark]:
    return {id: mark for id, mark in marking.marks.items() if mark.check.counted and mark.failures}


def _stopped_at_a_limit(mark: Mark) -> bool:
    return mark.accident is not None and mark.accident.hit_limit


def _has_waited(marking: Marking) -> bool:
    """Whether the wall clock stopped a check or a top-level line. Limits on processor time do not count."""
    failures = (failure for mark in marking.marks.values() for failure in mark.failures)
    accidents = (failure.accident for failure in failures if failure.accident)
    return marking.exam.loader.has_waited or any(each.kind is CrashKind.WAITING for each in accidents)
