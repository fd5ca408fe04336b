"""Carrying an error forward within a part: a function is not charged for the faults of one that it calls."""

from grader.checks.examination import Examination, Mark
from grader.checks.messages import freeze
from grader.checks.outcome import Failure, Outcome
from grader.model.result import Verdict


def carry_forward(mark: Mark, exam: Examination) -> Mark:
    """Pass a check that fails only where it calls a function which failed in just that way itself."""
    outcome = mark.outcome
    if not outcome or mark.verdict not in (Verdict.WRONG, Verdict.CRASHED) or not _shows_enough(outcome):
        return mark
    for id in outcome.route.options.get("leans_on", ()):
        other = exam.marks.get(id)
        if not other or not other.outcome or not _explains(other.outcome, outcome.failures, exam):
            continue
        function = other.check.function
        if function == mark.check.function:
            # Two checks of one function look at different things, so only its accidents are shared.
            if not all(failure.accident for failure in outcome.failures):
                continue
        else:
            questions = [failure.question for failure in outcome.failures]
            answers = exam.ask(outcome.route, questions, trace=mark.check.function).transcript.answers
            if not all(answer.trace and function in answer.trace["called"] for answer in answers):
                continue
        remark = f'This fails only because of the fault that is charged under "{other.check.title}".'
        exam.marks[mark.check.id] = Mark(mark.check, Verdict.PASSED, remark=remark)
        break
    return exam.marks[mark.check.id]


def _shows_enough(outcome: Outcome) -> bool:
    """A check passes only on positive evidence."""
    is_complete = len(outcome.transcript.answers) == len(outcome.route.questions)
    return is_complete and outcome.credit > 0 and len(outcome.failures) <= outcome.judged * 3 / 4


def _explains(other: Outcome, failures: tuple[Failure, ...], exam: Examination) -> bool:
    essence = exam.context.rules.essence
    boards = {
        essence(freeze(each.question.board)) for each in other.failures if each.question.board is not None
    }
    accidents = {each.accident for each in other.failures if each.accident}

    def is_explained(failure: Failure) -> bool:
        if failure.accident:
            return any(accident.is_like(failure.accident) for accident in accidents)
        board = failure.question.board
        return board is not None and essence(freeze(board)) in boards

    return all(map(is_explained, failures))
