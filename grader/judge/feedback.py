"""A mark as the student reads it: the smallest failing call, the line and the hint. It runs no code."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from grader.games.judge.boards import Boards, listing
from grader.judge.accidents import format_traceback, from_crash, locate
from grader.judge.blame import blamed, definition_of, is_class
from grader.judge.counterexample import Counterexamples
from grader.judge.investigation import Clues
from grader.judge.loading import Defined
from grader.judge.marks import Mark
from grader.judge.narrowing import as_seen
from grader.judge.outcome import Outcome
from grader.judge.replies import Frame
from grader.judge.scoring import Score
from grader.model.plan import Check, Plan
from grader.model.result import CheckResult, Verdict
from grader.model.submission import Source
from grader.model.text import one_line
from grader.repair.search import Suspect

# A longer call is left to the counterexample, and the message names the function.
MOST_CALL = 70

_KEEPS_STATE = (
    "The same call is right when it is the first one made, so something is kept from call to call: "
    "a global, a class attribute or a default argument."
)
_NO_RETURN = "Does every path through it end in a return?"
_OWN_NAMES = {"board": "state", "turn": "state", "node_state": "tree"}


def blank(check: Check, verdict: Verdict, message: str = "") -> CheckResult:
    return CheckResult(
        check.id,
        check.part,
        check.title,
        verdict,
        Decimal(0),
        check.points,
        message,
        hidden=check.hidden,
        function=check.function,
    )


@dataclass(frozen=True)
class Feedback:
    """All that is known of one submission."""

    plan: Plan
    boards: Boards
    sources: Mapping[str, Source]
    defined: Mapping[str, Defined]
    marks: Mapping[str, Mark]
    suspects: Mapping[str, Suspect]
    counterexamples: Counterexamples

    def result(self, mark: Mark, clues: Clues, score: Score) -> CheckResult:
        if mark.passed or mark.remark:
            remarks = [mark.remark, *(outcome.remark for outcome in mark.tried)]
            result = blank(mark.check, mark.verdict, next(filter(None, remarks), ""))
        elif mark.outcome is None:
            result = self._unrun(mark)
        else:
            result = self._failed(mark, mark.outcome, clues)
        if mark.check.id in self.suspects and not mark.remark:
            result = blamed(result, self.suspects[mark.check.id], self.sources)
        # A slip can give the same answers as a wrong idea, whose hint would then mislead.
        hint = result.misconception.hint if result.misconception and not result.cause else ""
        message = " ".join(filter(None, (result.message, hint, score.remark)))
        return replace(result, score=score.points, message=message, follows=result.follows or mark.follows)

    def own_names(self, names: Mapping[str, str]) -> list[str]:
        game = vars(self.plan.game)
        return [
            f"{game[owner]} uses .{names[key]} where the handout says .{game[key]}. That costs nothing."
            for key, owner in _OWN_NAMES.items()
            if key in names and game[owner]
        ]

    def _failed(self, mark: Mark, outcome: Outcome, clues: Clues) -> CheckResult:
        example = clues.example or as_seen(outcome.lead, outcome, self.boards)
        check, question, words, accident = mark.check, example.question, example.words, outcome.lead.accident
        call = outcome.comparison.about(question.call, self.boards)
        subject = words.subject or call
        # What a case or a check is about explains a wrong answer, and seldom a crash or a limit.
        is_wrong = mark.verdict is Verdict.WRONG
        advice = outcome.route.advice if is_wrong and not mark.follows else ""
        if accident and accident.cause == "foreign":
            advice = f"It must work for any game, through {self.plan.game.methods} alone."
        sentences = [
            subject if len(subject) <= MOST_CALL and "\n" not in subject else f"{check.function}(...)",
            words.sentence,
            _NO_RETURN * (words.is_nothing and self._fell_off(clues.frames)),
            question.about * is_wrong,
            example.remark,
            _KEEPS_STATE * clues.keeps_state,
            advice,
            _later_limit(outcome),
            _with_stand_ins(mark) if self.plan.reference or not mark.blocked_by else "",
        ]
        function = words.function if words.function in self.defined else check.function
        defined = self.defined.get(function, Defined())
        location = locate(self._culprits(clues.frames, check), self.sources)
        definition = None if location else definition_of(function, defined, self.sources)
        if definition and check.id not in self.suspects and mark.verdict is not Verdict.UNWRITTEN:
            sentences.append(f"The fault is somewhere in {_whole(function)}: no one line stands out.")
        elif location and not accident and check.id not in self.suspects:
            sentences.append("The call ended on the line shown, so the fault is there or before it.")
        message = " ".join(filter(None, sentences))
        result = replace(
            blank(check, mark.verdict, message), location=location, printed=outcome.transcript.printed
        )
        if mark.verdict is Verdict.UNWRITTEN:
            # Where it is some other function that is still a stub, the message says which.
            is_own = clues.frames and clues.frames[-1].function == _in_a_frame(check.function)
            location = location or locate(defined.frames, self.sources)
            return replace(result, message=_unwritten(check) if is_own else message, location=location)
        return replace(
            result,
            counterexample=self.counterexamples.of(example, outcome),
            traceback=format_traceback(clues.frames, self.sources) if accident else "",
            behaviour=clues.behaviour,
            misconception=clues.misconception,
            cause="syntax error" if accident and accident.cause == "syntax" else None,
            definition=definition,
        )

    def _fell_off(self, frames: tuple[Frame, ...]) -> bool:
        """Whether the traced call ran off the end of its function, and met no ``return``."""
        lines = (self.sources[f.path].lines[f.line - 1 : f.line] for f in frames if f.path in self.sources)
        return any("return" not in line.partition("#")[0] for each in lines for line in each)

    def _culprits(self, frames: tuple[Frame, ...], check: Check) -> tuple[Frame, ...]:
        """Without the frames of a function that passed its own checks, which can only have been misused."""
        failed = {mark.check.function for mark in self.marks.values() if not mark.passed}
        sound = {_in_a_frame(function) for function in self.plan.functions if function not in failed}
        own = [depth for depth, frame in enumerate(frames) if frame.function == _in_a_frame(check.function)]
        below = frames[own[-1] + 1 :] if own else ()
        return frames[: own[-1] + 1] if below and below[0].function in sound else frames

    def _unrun(self, mark: Mark) -> CheckResult:
        check, defined = mark.check, self.defined.get(mark.check.function, Defined())
        owner, _, method = check.function.partition(".")
        if mark.follows:
            other = self.marks[mark.follows].check
            needs = f"It needs {_spoken(other.function)}" if mark.waits else "Not run"
            return blank(check, mark.verdict, f'{needs}. Fix "{other.title}" first.')
        if mark.verdict is Verdict.SKIPPED:
            return blank(
                check, mark.verdict, f"{_spoken(check.function)} gave nothing that this check could judge."
            )
        if crash := defined.crash:
            accident = from_crash(crash, self.plan.limits)
            # Every check of a definition that cannot be loaded fails for the one reason.
            alike = (
                id for id, each in self.marks.items() if self.defined[each.check.function].crash == crash
            )
            return replace(
                blank(
                    check,
                    mark.verdict,
                    accident.sentence.replace(f"needs {crash.name}, which", crash.name, 1),
                ),
                location=locate(accident.frames, self.sources),
                traceback=format_traceback(accident.frames, self.sources),
                follows=first if (first := next(alike)) != check.id else None,
                cause="syntax error" if crash.cause == "syntax" else None,
            )
        if defined.state == "absent":
            file = next(wanted.file for wanted in self.plan.outline.wanted if wanted.name == owner)
            message = f"{owner} is not written yet: nothing of that name was found. It belongs in {file}."
        elif defined.near:
            near = one_line(defined.near, 60)
            message = f"{owner} has {near}, but the method must be called {method or '__init__'}."
        else:
            message = _unwritten(check)
        return replace(blank(check, mark.verdict, message), location=locate(defined.frames, self.sources))


def _later_limit(outcome: Outcome) -> str:
    last = outcome.failures[-1]
    if not outcome.hit_limit or last is outcome.lead or not last.accident:
        return ""
    return f"On a later case it {last.accident.sentence}"


def _with_stand_ins(mark: Mark) -> str:
    if not mark.used:
        return ""
    names = listing([_whole(name) for name in sorted(mark.used)], " and ")
    return f"This was with your {names} put right, so it is a separate fault."


def _unwritten(check: Check) -> str:
    return f"{_spoken(check.function)} is not written yet. Its docstring says what it must do."


def _whole(function: str) -> str:
    return function if is_class(function) else f"{function}()"


def _spoken(function: str) -> str:
    return f"{function}.__init__()" if is_class(function) else f"{function}()"


def _in_a_frame(function: str) -> str:
    return _spoken(function).removesuffix("()").rpartition(".")[2]
