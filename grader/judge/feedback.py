"""A mark as the student reads it: the smallest failing call, the line and the hint. It runs no code."""

from dataclasses import replace
from decimal import Decimal

from grader.judge.accidents import format_traceback, from_crash, locate, why_unloadable
from grader.judge.counterexample import counterexample
from grader.judge.investigation import Clues, Suspect, as_seen
from grader.judge.marking import Marking
from grader.judge.outcomes import Mark, Outcome
from grader.judge.places import Places
from grader.judge.replies import Crash, Frame
from grader.judge.untouched import is_documented
from grader.model.explanation import Example
from grader.model.messages import CrashKind
from grader.model.module_names import is_script, owner_of
from grader.model.plan import Check
from grader.model.result import CheckResult, Location, Verdict
from grader.model.text import MOST_CALL, listing, one_line, spoken_run

_KEEPS_STATE = (
    "The same call is right when it is the first one made, so something is kept from call to call: "
    "a global, a class attribute or a default argument."
)
_UNTIL_THEN = "Until then, this call may give the right answer, or go wrong in another way."
# A limit stops the work on whichever line it happens to have reached.
_STOPPED_ANYWHERE = {
    CrashKind.PROCESSOR_TIME,
    CrashKind.OVERRUN,
    CrashKind.MEMORY,
    CrashKind.OUTPUT,
    CrashKind.FILES,
}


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
        extra=check.extra,
    )


class Feedback:
    def __init__(self, marking: Marking) -> None:
        self._marks = marking.marks
        self._scores = marking.scores
        self._exam = marking.exam
        self._plan = marking.exam.plan
        self._loader = marking.exam.loader
        self._sources = marking.exam.sources
        self.places = Places(marking.exam)
        self._without_a_line: set[str] = set()
        """The functions of which the student has been told that no line stands out. Once is enough."""

    def result(self, mark: Mark, clues: Clues) -> CheckResult:
        if mark.passed or mark.remark:
            remarks = [mark.remark, *(outcome.remark for outcome in mark.tried)]
            result = blank(mark.check, mark.verdict, next(filter(None, remarks), ""))
        elif mark.outcome is None:
            result = self._not_run(mark)
        else:
            result = self._failed(mark, clues)
        if mark.breach:
            result = replace(result, location=mark.breach[0], misconception=mark.breach[1])
        if clues.suspect and not mark.remark and not self._has_no_line(clues.own or mark):
            result = self._blamed(result, clues.suspect)
        # A slip can give the same answers as a wrong idea, whose hint would then mislead.
        hint = result.misconception.hint if result.misconception and not result.cause else ""
        score = self._scores[mark.check.id]
        message = " ".join(filter(None, (result.message, hint, score.remark)))
        follows = clues.follows or result.follows or mark.follows
        result = replace(result, score=score.points, message=message, follows=follows)
        # A check that was spared a hang shares the verdict of the one that met it.
        accident = mark.accident or (self._marks[mark.follows].accident if mark.follows else None)
        if accident and accident.kind is CrashKind.ENDLESS and mark.verdict is Verdict.TIMEOUT:
            result = replace(result, never_ends=True)
        return replace(result, figure=mark.figure, falls_short=bool(mark.figure) and not mark.passed)

    def _has_no_line(self, mark: Mark) -> bool:
        if not mark.outcome or not mark.failures:
            return False
        return as_seen(mark.outcome.lead, mark.outcome, self._exam.domain).explanation.has_no_line

    def _failed(self, counted: Mark, clues: Clues) -> CheckResult:
        mark = clues.own or counted
        check, outcome, accident = mark.check, mark.outcome, mark.accident
        assert outcome
        is_sealed = outcome.transcript.is_sealed
        example = clues.example or as_seen(outcome.lead, outcome, self._exam.domain)
        function = example.explanation.function
        if function not in self._loader.functions:
            function = check.function
        location = self._faulty_line(mark, function, example, clues)
        sentences = self._sentences(mark, outcome, example, clues)
        if clues.constructor:
            function = clues.constructor
            if accident and accident.kind is CrashKind.SIGNATURE:
                location = self.places.definition(function) or location
            else:
                location = None
                sentences.append(f"It passes with a right {function}.__init__(), so start there.")
        elif counted.used and (self._plan.reference or not counted.is_blocked):
            sentences.append(
                f"This was with your {self._replaced(counted)} put right, so it is a separate fault."
            )
        definition = None if location else self.places.definition(function)
        is_said = clues.suspect or clues.constructor or clues.follows or function in self._without_a_line
        if definition and not (
            is_said or example.explanation.has_no_line or mark.verdict is Verdict.UNWRITTEN
        ):
            if not check.hidden:
                self._without_a_line.add(function)
            sentences.append(self._somewhere_in(function, () if accident else clues.frames))
        message = " ".join(filter(None, sentences))
        result = replace(blank(check, mark.verdict, message), location=location, printed=clues.printed)
        if mark.verdict is Verdict.UNWRITTEN:
            # Where it is some other function that is still a stub, the message says which.
            is_own = clues.frames and clues.frames[-1].function == self._in_a_frame(check.function)
            location = location or locate(self._loader.found(function).frames, self._sources)
            return replace(result, message=self._unwritten(check) if is_own else message, location=location)
        shown, frames = counterexample(example, outcome.comparison, check.function, self._exam), clues.frames
        if is_sealed:
            shown = replace(shown, actual="", first=f"Fix {self._replaced(counted)}. {_UNTIL_THEN}")
            frames = tuple(replace(each, function="<module>") for each in self._culprits(frames, check)[-1:])
        return replace(
            result,
            counterexample=shown,
            traceback=format_traceback(frames, self._sources) if accident else "",
            behaviour=clues.behaviour,
            misconception=clues.misconception,
            cause="syntax error" if accident and accident.kind is CrashKind.SYNTAX else None,
            definition=definition,
        )

    def _replaced(self, mark: Mark) -> str:
        """The functions that had stand-ins, and that it used if that is known."""
        names = mark.used or (mark.stand_ins.replaces.keys() if mark.stand_ins else ())
        return listing([self._plan.spoken(name) for name in sorted(names)], " and ")

    def _faulty_line(self, mark: Mark, function: str, example: Example, clues: Clues) -> Location | None:
        """What the failure itself shows. The line of a wrong return, or of a limit, proves nothing."""
        accident = mark.accident
        is_telling = accident and (clues.is_endless or accident.kind not in _STOPPED_ANYWHERE)
        if is_telling and (location := locate(self._culprits(clues.frames, mark.check), self._sources)):
            return location
        if example.explanation.has_no_line:
            return None
        if self._plan.is_value(function):
            return self.places.definition(function)
        if mark.verdict is Verdict.WRONG and not clues.keeps_state:
            return self.places.only_statement(function)
        return None

    def _somewhere_in(self, function: str, returned: tuple[Frame, ...]) -> str:
        helpers = one_line(listing(self.places.helpers(function), " or "), 120)
        uses = f", or in {helpers}, which it uses" if helpers else ""
        sentence = f"The fault is somewhere in {self._plan.spoken(function)}{uses}: no one line stands out."
        place = None if self._fell_off(returned) else locate(returned, self._sources)
        return f"{sentence} This answer was returned from line {place.line}." if place else sentence

    def _sentences(self, mark: Mark, outcome: Outcome, example: Example, clues: Clues) -> list[str]:
        """What went wrong, and what may lie behind it."""
        question, explanation = example.question, example.explanation
        subject = explanation.subject or outcome.comparison.about(question.call, self._exam.domain)
        is_long = len(subject) > MOST_CALL or "\n" in subject
        if mark.accident and mark.accident.kind is CrashKind.SIGNATURE:
            subject = "This"  # the function that the check is about was never reached
        elif subject.startswith("python ") and is_script(mark.check.function):
            command, *typed = subject.split("\n")
            subject = spoken_run(command, typed)
        elif is_long and self._crashed_elsewhere(mark, clues):
            subject = "This"
        elif is_long:
            subject = self._plan.spoken(mark.check.function).removesuffix("()")
            subject += "" if is_script(subject) or self._plan.is_value(subject) else "(...)"
        sentences = [subject, explanation.sentence]
        if explanation.is_nothing and self._fell_off(clues.frames):
            sentences.append("Does every path through it end in a return?")
        # What a case or a check is about explains a wrong answer, and seldom a crash or a limit.
        is_wrong = mark.verdict is Verdict.WRONG
        if is_wrong and "\n" not in question.about:
            sentences.append(question.about)
        sentences.append(example.remark)
        if clues.keeps_state:
            sentences.append(_KEEPS_STATE)
        if is_wrong and not mark.follows:
            sentences.append(outcome.body.advice)
        elif mark.accident:
            sentences.append(one_line(outcome.lead.notes.get("advice", "")))
        last = outcome.failures[-1]
        if outcome.hit_limit and last is not outcome.lead and last.accident:
            sentences.append(f"On a later case it {last.accident.sentence}")
        return sentences

    def _crashed_elsewhere(self, mark: Mark, clues: Clues) -> bool:
        """Whether the exception came from other code that the check runs, and not through its function."""
        own = self._in_a_frame(mark.check.function)
        return mark.verdict is Verdict.CRASHED and all(frame.function != own for frame in clues.frames)

    def _blamed(self, result: CheckResult, suspect: Suspect) -> CheckResult:
        """A repair is better evidence than the line of a crash, which is better than any other."""
        if result.location and result.traceback and not suspect.is_repair:
            return result
        places = list(dict.fromkeys(self._sources[path].locate(line) for path, line in suspect.lines))
        is_one_of = len(places) > 1 and suspect.is_one_of
        sentences = [result.message, *suspect.sentences]
        if places:
            location = result.location if result.location in places else places[0]
            others = tuple(place for place in places if place != location)
            result = replace(result, location=location, other_locations=others, definition=None)
        # Work that only looks unwritten, through a slip, must not be told that it is.
        if suspect.is_slip and result.verdict is Verdict.UNWRITTEN:
            del sentences[0]
        cause = result.cause or ("slip" if suspect.is_slip else None)
        return replace(result, message=" ".join(sentences), cause=cause, is_one_of=is_one_of)

    def _not_run(self, mark: Mark) -> CheckResult:
        check, defined = mark.check, self._loader.found(mark.check.function)
        owner, method = owner_of(check.function), check.function.partition(".")[2]
        if mark.follows:
            other = self._marks[mark.follows].check
            needs = f"It needs {self._spoken(other.function)}" if mark.waits else "Not run"
            return blank(check, mark.verdict, f'{needs}. Fix "{other.title}" first.')
        if mark.verdict is Verdict.SKIPPED:
            message = f"{self._spoken(check.function)} gave nothing that this check could judge."
            return blank(check, mark.verdict, message)
        if defined.crash:
            return self._unloadable(mark, defined.crash)
        file = next(wanted.file for wanted in self._plan.outline.wanted if wanted.name == owner)
        if defined.state == "absent" and is_script(owner):
            message = f"{owner} is not written yet: no file of that name was found."
        elif defined.state == "absent" and self._plan.is_value(owner):
            message = f"{owner} is missing: nothing of that name was found. It belongs in {file}."
        elif defined.state == "absent":
            message = f"{owner} is not written yet: nothing of that name was found. It belongs in {file}."
        elif defined.near:
            near = one_line(defined.near, 60)
            message = f"{owner} has {near}, but the method must be called {method or '__init__'}."
        else:
            message = self._unwritten(check)
        return replace(blank(check, mark.verdict, message), location=locate(defined.frames, self._sources))

    def _unloadable(self, mark: Mark, crash: Crash) -> CheckResult:
        """Every check of a definition that cannot be loaded fails for the one reason."""
        frames = from_crash(crash, self._plan.limits).frames
        first = next(
            id
            for id, each in self._marks.items()
            if self._loader.found(each.check.function).crash == crash
            and (each is mark or each.may_lead(mark))
        )
        return replace(
            blank(mark.check, mark.verdict, f"{crash.name} {why_unloadable(crash)}"),
            location=locate(frames, self._sources),
            traceback=format_traceback(frames, self._sources),
            follows=None if first == mark.check.id else first,
            cause="syntax error" if crash.kind is CrashKind.SYNTAX else None,
        )

    def _fell_off(self, frames: tuple[Frame, ...]) -> bool:
        """Whether the traced call ran off the end of its function, and met no ``return``."""
        lines = (self._sources[f.path].lines[f.line - 1 : f.line] for f in frames if f.path in self._sources)
        return any("return" not in line.partition("#")[0] for each in lines for line in each)

    def _culprits(self, frames: tuple[Frame, ...], check: Check) -> tuple[Frame, ...]:
        """Without the frames of a function that passed its own checks, which can only have been misused."""
        failed = {
            mark.check.function for mark in self._marks.values() if not (mark.is_sound or mark.check.rule)
        }
        sound = {self._in_a_frame(function) for function in self._plan.functions if function not in failed}
        own = [
            depth for depth, frame in enumerate(frames) if frame.function == self._in_a_frame(check.function)
        ]
        below = frames[own[-1] + 1 :] if own else ()
        return frames[: own[-1] + 1] if below and below[0].function in sound else frames

    def _unwritten(self, check: Check) -> str:
        if is_script(check.function):
            return f"{check.function} is not written yet."
        advice = " Its docstring says what it must do." if is_documented(check.function, self._plan) else ""
        return f"{self._spoken(check.function)} is not written yet.{advice}"

    def _spoken(self, function: str) -> str:
        """A class stands for its constructor."""
        return f"{function}.__init__()" if self._plan.is_class(function) else self._plan.spoken(function)

    def _in_a_frame(self, function: str) -> str:
        """The name that a traceback gives it."""
        if is_script(function):
            return "<module>"
        return "__init__" if self._plan.is_class(function) else function.rpartition(".")[2]
