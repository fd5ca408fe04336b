"""One submission, from its first question to its result.

``Pipeline.judge`` has the steps in order. Those up to ``_repair`` run student code. Scoring and wording are
pure functions of what they found.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial

from grader.games.judge.boards import Boards
from grader.judge.counterexample import Counterexamples
from grader.judge.cut_short import SEARCH_STOPPED, grading_stopped
from grader.judge.examination import Examination
from grader.judge.feedback import Feedback, blank
from grader.judge.investigation import Clues, investigate
from grader.judge.isolation import isolate
from grader.judge.lender import Lender
from grader.judge.loading import Unloadable
from grader.judge.marking import Marking
from grader.judge.marks import Mark, Run
from grader.judge.misconceptions import Diagnoser
from grader.judge.replacements import owner_of, replacements_for
from grader.judge.review_reasons import review_reasons
from grader.judge.scoring import final_marks, score
from grader.judge.session import OutOfTime, Replacements, Session
from grader.judge.trimming import trimmed
from grader.model.plan import Check, Plan
from grader.model.result import CheckResult, Result, Status, Verdict
from grader.model.submission import Submission
from grader.repair.search import Discoveries, Suspect, find_repairs
from grader.repair.workshop import Refuted, StopAt, Version, Workshop
from grader.sandbox.sandbox import Sandbox


class Pipeline:
    def __init__(self, plan: Plan, sandbox: Sandbox) -> None:
        self._plan, self._sandbox = plan, sandbox
        self._boards = Boards(plan.probes["states.py"], plan.game)
        self._lender = Lender(sandbox, plan)
        self._diagnoser = Diagnoser(sandbox, plan, self._boards)

    def judge(self, submission: Submission) -> Result:
        plan = self._plan
        marking = self._examine(submission)
        exam, marks, loader = marking.exam, marking.marks, marking.exam.session.loader
        with closing(exam.session), closing(self._lender):
            clues = self._investigate(exam, marks)
            found = self._repair(submission, marking)
            still_failing = self._still_failing(found.mended) if found.mended else None

        reasons = list(submission.doubts)
        if not marking.is_finished:
            reasons.append(grading_stopped(plan.limits))
        reasons += review_reasons(plan, marking.runs, exam, [id for id in clues if clues[id].is_endless])
        feedback = self._feedback(submission, marking, found.suspects)
        checks = tuple(
            feedback.result(marks[check.id], clues[check.id], marking.scores[check.id])
            if check.id in marks
            else blank(check, Verdict.SKIPPED, "Not run: the total time was used up.")
            for check in plan.checks
            if check.counted
        )
        notes = (*reasons, *submission.notes, *loader.notes(), *feedback.own_names(exam.session.names))
        notes += () if found.is_finished else (SEARCH_STOPPED,)
        total = sum((check.score for check in checks), Decimal(0))
        status = Status.NEEDS_REVIEW if reasons else Status.GRADED
        result = Result(plan.name, status, total, plan.max_score, checks, notes, repairs=tuple(found.repairs))
        return replace(trimmed(result), still_failing=still_failing)

    def _feedback(
        self, submission: Submission, marking: Marking, suspects: Mapping[str, Suspect]
    ) -> Feedback:
        plan, session = self._plan, marking.exam.session
        shown = Counterexamples(plan, self._boards, submission, session.names)
        loader = session.loader
        return Feedback(plan, self._boards, loader.sources, loader.functions, marking.marks, suspects, shown)

    def _still_failing(self, mended: Version) -> tuple[CheckResult, ...]:
        """A slip hides the other mistakes in its function. Staff group students by those too."""
        marking = mended.marking
        clues = self._investigate(marking.exam, marking.marks)
        feedback = self._feedback(mended.draft.submission, marking, {})
        return tuple(
            feedback.result(mark, clues[id], marking.scores[id])
            for id, mark in marking.marks.items()
            if mark.check.counted and not mark.passed
        )

    def _examine(
        self, submission: Submission, stop_at: StopAt | None = None, deadline: float | None = None
    ) -> Marking:
        """From loading to scoring. A repaired version of the work goes through this too.

        Raises Refuted at the first mark for which ``stop_at`` is true.
        """
        session = Session(self._sandbox, self._plan, submission, self._boards, deadline)
        exam, asked, is_finished = Examination(self._plan, session), dict[str, Mark](), True
        with closing(session), closing(self._lender):
            try:
                self._load(session)
                self._ask(exam, asked, stop_at)
                first = self._by_function(exam, asked)
                runs = self._isolate(exam, first)
            except OutOfTime:
                first = runs = self._by_function(exam, asked)
                is_finished = False
        marks = final_marks(self._plan, first, runs)
        return Marking(exam, runs, marks, score([m for m in marks.values() if m.check.counted]), is_finished)

    def first_failed(self, submission: Submission, suspect: str = "") -> str | None:
        """The id of a check that fails as handed in, looking first at those of the function ``suspect``.

        This goes no further than it must, and words nothing.
        """
        asked: dict[str, Mark] = {}
        with self._examining(submission) as exam:
            checks = _in_order(self._plan.checks)
            if not any(map(_has_gates, checks)):
                checks.sort(key=lambda check: check.function != suspect)
            for check in checks:
                asked[check.id] = exam.mark(check, asked)
                if check.counted and not asked[check.id].passed:
                    return check.id
        return None

    def points_of(self, submission: Submission, function: str) -> list[tuple[Mark, Decimal]]:
        """What each check of one function earns as handed in, with no feedback."""
        asked: dict[str, Mark] = {}
        with self._examining(submission) as exam:
            own = [check for check in self._plan.checks if check.function == function]
            # A route in TOML may wait for the checks of other functions, which must then run too.
            for check in _in_order(self._plan.checks if any(map(_has_gates, own)) else own):
                asked[check.id] = exam.mark(check, asked)
            runs = self._by_function(exam, asked)
        marks = [
            mark
            for mark in final_marks(self._plan, runs, runs).values()
            if mark.check.function == function and mark.check.counted
        ]
        return [(mark, earned.points) for mark, earned in zip(marks, score(marks).values(), strict=True)]

    @contextmanager
    def _examining(self, submission: Submission) -> Iterator[Examination]:
        with closing(Session(self._sandbox, self._plan, submission, self._boards)) as session:
            self._load(session)
            yield Examination(self._plan, session)

    def _load(self, session: Session) -> None:
        with suppress(Unloadable):  # each check then reports why
            session.open()

    def _ask(self, exam: Examination, asked: dict[str, Mark], stop_at: StopAt | None) -> None:
        """Put every check to the work. Each failure is confirmed in a fresh child.

        Once a function has failed, the later ones get its stand-in at once. What is right that way passes by
        the marking rule however it does as handed in, and finding that out could cost a time limit each.
        """
        checks = _in_order(self._plan.checks)
        last_counted = max(at for at, check in enumerate(checks) if check.counted)

        @cache
        def replacements(faulty: frozenset[str], judged: str) -> Replacements:
            return self._replacements(exam, self._by_function(exam, asked), faulty, judged)

        for at, check in enumerate(checks):
            if at > last_counted and all(mark.passed for mark in asked.values()):
                return
            # Without the reference a stand-in cannot answer, and is worth having only in place of a hang.
            failed = (m for m in asked.values() if (not m.passed if self._plan.reference else m.hit_limit))
            faulty = frozenset(mark.check.function for mark in failed) - {check.function}
            mark = exam.mark(check, asked, replacements(faulty, check.function), faulty) if faulty else None
            asked[check.id] = (
                mark if mark and (mark.used or not _has_gates(check)) else exam.mark(check, asked)
            )
            if stop_at and stop_at(asked[check.id]):
                raise Refuted(asked[check.id])

    def _isolate(self, exam: Examination, first: Mapping[str, Run]) -> dict[str, Run]:
        def ask(function: str, faulty: Collection[str], whole: Collection[str]) -> Run:
            others = {name: run for name, run in first.items() if name != function}
            marks = {mark.check.id: mark for run in others.values() for mark in run.marks}
            replacements = self._replacements(exam, first, faulty, function, whole) if faulty else None
            for check in (checks := [mark.check for mark in first[function].marks]):
                marks[check.id] = exam.mark(check, marks, replacements, others if faulty else ())
            return exam.conclude(marks[check.id] for check in checks)

        def ask_again(function: str, faulty: Collection[str]) -> Run:
            run = ask(function, faulty, ())
            # The reference's method cannot work on an object that keeps its data in another way.
            whole = {owner_of(name) for name in (*run.blocked_by, *run.misfits) if "." in name} - {
                owner_of(function)
            }
            return ask(function, faulty, whole) if whole and self._plan.reference else run

        return isolate(first, ask_again, bool(self._plan.reference))

    def _investigate(self, exam: Examination, marks: Mapping[str, Mark]) -> dict[str, Clues]:
        clues = dict.fromkeys(marks, Clues())
        failed = [mark for mark in marks.values() if mark.check.counted and mark.failures]
        with suppress(OutOfTime):
            for mark in failed:
                clues[mark.check.id] = found = investigate(mark, exam, self._plan)
                clues[mark.check.id] = replace(found, behaviour=self._diagnoser.behaviour(mark, exam))
        exam.session.close()
        with suppress(OutOfTime):
            for mark in failed:
                if not mark.follows:
                    clues[mark.check.id] = self._diagnoser.diagnose(mark, clues[mark.check.id])
        return clues

    def _repair(self, submission: Submission, marking: Marking) -> Discoveries:
        if not self._plan.repairs or not marking.is_finished:
            return Discoveries()
        examine = partial(self._examine, deadline=marking.exam.session.deadline)
        return find_repairs(Workshop(self._plan, self._sandbox, examine), submission, marking)

    def _by_function(self, exam: Examination, asked: Mapping[str, Mark]) -> dict[str, Run]:
        grouped = (
            [mark for mark in asked.values() if mark.check.function == name] for name in self._plan.functions
        )
        return {marks[0].check.function: exam.conclude(marks) for marks in grouped if marks}

    def _replacements(
        self,
        exam: Examination,
        runs: Mapping[str, Run],
        faulty: Collection[str],
        judged: str,
        whole: Collection[str] = (),
    ) -> Replacements:
        chosen = {name: runs[name] for name in faulty}
        return replacements_for(
            self._plan, judged, chosen, whole, exam.session.loader.functions, exam.style, self._lender
        )


def _in_order(checks: Collection[Check]) -> list[Check]:
    """Hidden checks come last, so that one child can serve all the visible ones."""
    return sorted(checks, key=lambda check: check.hidden)


def _has_gates(check: Check) -> bool:
    return any(route.needs or route.if_failed for route in check.every_route)
