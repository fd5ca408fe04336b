"""The rule that a function with one answer to everything earns nothing, even where that answer is right."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.compare.equal import Equal
from grader.compare.score import score_of
from grader.judge.examination import FEW_CASES, Examination
from grader.judge.outcomes import Mark, Run
from grader.model.messages import Tag


@dataclass(frozen=True)
class OwnAnswers(Equal):
    """Looks at what the judged function returns while a body runs, and not at what the body makes of it."""

    observer = "grader.runner.observers:own_answers"


def shows_constant(run: Run, marks: Sequence[Mark]) -> Mark | None:
    """The first of these that failed, if the function always gave one answer where the right one varies."""
    marks = [] if run.answers_vary else [mark for mark in marks if not score_of(mark.check)]
    failed = next((mark for mark in marks if mark.failures), None)
    outcomes = [outcome for mark in marks for outcome in mark.tried] if failed else []
    is_constant = (
        len(set().union(*(outcome.answer_keys for outcome in outcomes))) == 1
        and len({each.comparison.group(q) for each in outcomes if each.answer_keys for q in each.judged}) > 1
    )
    return failed if is_constant else None


def with_own_answers(run: Run, exam: Examination) -> Run:
    """Clear a function that only seems constant, such as a player whose checks all answer that it won."""
    is_at_stake = exam.rules or any(mark.passed for mark in run.marks)
    if not is_at_stake or not (shows_constant(run, run.marks) or shows_constant(run, run.essential)):
        return run
    seen = set()
    for answer in _own_answers(run, exam):
        seen.add(answer)
        if len(seen) > 1:
            return replace(run, answers_vary=True)
    return run


def _own_answers(run: Run, exam: Examination) -> Iterator[str]:
    for mark in run.marks:
        for outcome in () if score_of(mark.check) or mark.hit_limit else mark.tried:
            body = replace(outcome.body, comparison=OwnAnswers.path(), options={})
            some = body.questions[:: max(1, len(body.questions) // FEW_CASES)]
            questions = [replace(each, settings={"function": mark.check.function}) for each in some]
            for answer in exam.ask(mark.check, body, questions, mark.stand_ins).answers:
                if answer.tag is Tag.VALUE and type(answer.value) is list:
                    yield from map(json.dumps, answer.value)
