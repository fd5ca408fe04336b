"""From a failure to the example that shows it best.

That is the deepest node of the case's tree that goes wrong too. For a call that fails only after earlier
calls, it is the call together with those.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from grader.compare.base import Stop, Words
from grader.games.judge.boards import Boards
from grader.games.judge.case_tree import beside, parts_of, places, with_wrong_values
from grader.judge.examination import Examination
from grader.judge.marks import Mark
from grader.judge.outcome import Failure, Outcome
from grader.model.plan import Question
from grader.model.result import Verdict

MOST_EARLIER = 4


@dataclass(frozen=True)
class Example:
    """A failure to show. Where it can be, it is as a fresh child gave it, and so as pasting will give it."""

    question: Question
    words: Words
    returned: Sequence[tuple[str, int]] = ()
    """The file and line of the ``return`` that gave it, where that was traced."""
    earlier: tuple[Question, ...] = ()
    """What must be called first."""
    remark: str = ""


def as_seen(failure: Failure, outcome: Outcome, boards: Boards) -> Example:
    question, accident = failure.question, failure.accident
    if accident is None:
        notes = outcome.transcript.answers[failure.position].notes or {}
        return Example(question, _words(failure) or Words("", ""), notes.get("returned", ()))
    running = accident.frames[0].function if accident.frames else ""
    stop = Stop(accident.sentence, accident.verdict is Verdict.WRONG, running)
    call = outcome.comparison.replay(question, stop, boards)
    return Example(question, Words(accident.sentence, accident.actual, call=call))


def narrow_accident(mark: Mark, exam: Examination) -> Example | None:
    """With the earlier calls that it takes. None where it takes none."""
    assert mark.outcome
    lead = mark.outcome.lead
    if not lead.position or not lead.accident or lead.accident.hit_limit:
        return None
    is_right_alone = _ask([lead.question], mark, exam).verdict is Verdict.PASSED
    return _after_earlier_calls(mark, exam) if is_right_alone else None


def narrow(mark: Mark, alone: Outcome, exam: Examination) -> Example | None:
    """``alone`` is how the first failing question went, traced, when it was all that a child was asked."""
    if alone.verdict is Verdict.PASSED:
        return _after_earlier_calls(mark, exam)
    assert mark.outcome
    whole, lead = _wrong_answer(alone, exam), mark.outcome.lead
    if whole and alone.answered[0][1] == mark.outcome.transcript.answers[lead.position].value:
        # The same answer was explained better beside the others.
        whole = replace(whole, words=_words(lead) or whole.words)
    if whole and whole.question.parts and whole.words.tree:
        return _deepest(whole, mark, alone, exam)
    return whole


def _deepest(whole: Example, mark: Mark, alone: Outcome, exam: Examination) -> Example:
    """Put the same body to every node of the tree, each as a case of its own."""
    question, parts = whole.question, parts_of(whole.question)
    asked = _ask(parts, mark, exam)
    wrong = {each.position: words for each in asked.failures if (words := _words(each))}

    def note(question: Question, words: Words) -> str:
        return beside(words.actual, alone.comparison.describe(question, exam.session.boards))

    found = {path: part for path, part in places(question) if part in wrong}
    if not found:
        if asked.failures or len(asked.judged) < len(parts):
            return whole
        key = f"{whole.words.key} Asked about any other node on its own, your code is right.".strip()
        return replace(whole, words=replace(whole.words, key=key))
    # Of equally deep nodes, take one whose wrong value was passed on upwards.
    path = max(found, key=lambda path: (len(path), sum(path[:end] in found for end in range(len(path)))))
    part = found[path]
    # The nodes shared one child, so something that was kept from an earlier one may be all that is wrong.
    deepest = _wrong_answer(_ask([parts[part]], mark, exam, trace=True), exam)
    if deepest is None:
        return whole
    notes = {at: note(parts[at], words) for at, words in (wrong | {part: deepest.words}).items()}
    tree = with_wrong_values(question, note(question, whole.words), notes, path)
    levels = f"{len(path)} level{'s' * (len(path) > 1)}"
    remark = (
        f"This is the deepest node that goes wrong in a larger tree, {levels} below its root. "
        f"For the whole tree, your code {whole.words.sentence.partition('. ')[0].removesuffix('.')}."
    )
    return replace(deepest, words=replace(deepest.words, tree=tree, key=whole.words.key), remark=remark)


def _after_earlier_calls(mark: Mark, exam: Examination) -> Example | None:
    """The latest earlier case that it takes to make the call fail: alone, or with those after it."""
    assert mark.outcome
    lead = mark.outcome.lead
    before = mark.outcome.route.questions[: lead.position]

    @cache
    def after(start: int, stop: int) -> Example | None:
        earlier = before[start:stop]
        outcome = _ask([*earlier, lead.question], mark, exam)
        for last in outcome.failures[-1:]:
            is_alike = lead.accident.is_like(last.accident) if lead.accident else not last.accident
            if last.position == len(earlier) and is_alike:
                return replace(as_seen(last, outcome, exam.session.boards), earlier=earlier)
        return None

    end = len(before)
    start = bisect_left(range(end), True, lo=min(1, end), key=lambda at: after(at, end) is None) - 1
    if start < 0:
        return None
    return after(start, start + 1) or (after(start, end) if end - start <= MOST_EARLIER else None)


def _ask(questions: Sequence[Question], mark: Mark, exam: Examination, trace: bool = False) -> Outcome:
    assert mark.outcome
    exam.session.close()
    return exam.ask(mark.check, mark.outcome.route, questions, mark.replacements, trace=trace)


def _wrong_answer(alone: Outcome, exam: Examination) -> Example | None:
    """None if the one question was answered rightly, or not at all."""
    if not alone.failures or alone.lead.accident:
        return None
    return as_seen(alone.lead, alone, exam.session.boards)


def _words(failure: Failure) -> Words | None:
    return failure.finding.explain() if failure.finding.explain else None
