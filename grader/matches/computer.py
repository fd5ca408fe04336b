"""The computer's moves, from code that runs in the same limited, confined child as in grading."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.compare.equal import Equal
from grader.compare.shapes import freeze
from grader.compare.values import items_of, kind_of, label_of, show
from grader.errors import NotGradable, UsageError
from grader.grading.pipeline import Pipeline
from grader.grading.planning import compile_plan, private_paths
from grader.intake.files import read_files
from grader.intake.find_work import find_work
from grader.judge.accidents import enclosing_loop, locate
from grader.judge.examination import Examination
from grader.judge.replies import Frame
from grader.judge.session import TRACED, USUAL, Answer, OutOfTime, Watch
from grader.matches.game import PlayableGame
from grader.model.messages import CrashKind
from grader.model.plan import Body, Plan, Question
from grader.model.result import Verdict
from grader.model.submission import Submission
from grader.model.text import one_line
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox

_UNWRITTEN = "is not written yet."
# A game's call may name the graded functions, and whatever the given files and the probes define.
_BODY = """\
import re

def move(student, work, call):
    names = {"work": work}
    for name in set(re.findall(r"\\w+", call)):
        if module := work.helpers.holder_of(name):
            names[name] = getattr(module, name)
    names.update({name: getattr(student, name) for name in (*work.renamed, *work.wanted)})
    return eval(call, names)
"""


@dataclass(frozen=True)
class Forfeit:
    """The computer gave no legal move."""

    reason: str


class Computer:
    def __init__(
        self, game: PlayableGame, plan: Plan, sandbox: Sandbox, submission: Submission | None
    ) -> None:
        """With no submission, the reference plays."""
        self._game, self._plan, self._sandbox = game, plan, sandbox
        self._pipeline = Pipeline(plan, sandbox)
        self._shortcut = None if submission else getattr(game.rules, "shortcut", None)
        self.submission = submission or find_work(
            {name: text.encode() for name, text in plan.reference.items()}, plan.outline
        )

    @property
    def protections(self) -> tuple[str, ...]:
        return self._sandbox.protections

    def choose(self, state: Any) -> Any:
        """A legal move, or a Forfeit."""
        if self._shortcut and self._game.too_large(state):
            return self._shortcut(state)
        call = self._game.rules.call(state)
        # A child for each move: no code runs, and no limit runs out, while a person thinks.
        with self._pipeline.examination(self.submission) as exam:
            try:
                return self._choose(exam, state, call)
            except OutOfTime:
                return Forfeit(f"{call} had no answer after {self._plan.limits.total_seconds:g} s.")

    def _choose(self, exam: Examination, state: Any, call: str) -> Any:
        answer = self._ask(exam, call)
        if accident := answer.accident:
            frames = accident.frames
            if accident.hit_limit and accident.kind is not CrashKind.WAITING:
                frames = enclosing_loop(frames, exam.sources)
            is_itself = accident.verdict is Verdict.UNWRITTEN and accident.needs == f"{_function(call)}()"
            return _forfeit(exam, call, _UNWRITTEN if is_itself else accident.sentence, frames)
        try:
            return self._game.rules.move_from(state, self._plain(answer.value))
        except ValueError as error:
            sentence = (
                f"returns {show(answer.value, self._pipeline.domain)}, which is not a legal move. {error}"
            )
        # Tracing is slow, so only now is the call watched, for the line that returns the answer.
        trace = self._ask(exam, call, TRACED).notes or {}
        frames = tuple(Frame(path, line, "") for path, line in trace.get("returned", []))
        return _forfeit(exam, call, sentence, frames)

    def _plain(self, value: Any) -> Any:
        """A state becomes its board, a tuple. No other answer is one."""
        if kind_of(value):
            return [self._plain(item) for item in items_of(value)]
        label = label_of(value, self._pipeline.domain)
        return freeze(label[1]) if label and label[0] == "board" else value

    def _ask(self, exam: Examination, call: str, watch: Watch = USUAL) -> Answer:
        question = Question({"call": call}, call)
        body = Body(_BODY, "move", Equal.path(), (question,))
        check = replace(self._plan.checks[0], function=_function(call), hidden=False)
        return exam.ask(check, body, [question], watch=watch).answers[0]


@contextmanager
def open_computer(
    game: PlayableGame, state: Any, work: Path | None, confinement: Confinement
) -> Iterator[Computer]:
    """The submission at ``work``, or else the reference, ready to play on from this state."""
    has_shortcut = hasattr(game.rules, "shortcut")
    if (reason := game.too_large(state)) and (work or not has_shortcut):
        others = "The reference, or two people," if has_shortcut else "Two people"
        raise UsageError(f"{reason} {others} can play on this board.")
    private = [*private_paths(game.rubric), *([work] if work and work.exists() else [])]
    with Sandbox(confinement, private) as sandbox:
        plan = compile_plan(game.rubric)
        _require_functions(game, plan, game.rules.call(state))
        try:
            submission = find_work(read_files(work), plan.outline) if work else None
        except NotGradable as cause:
            raise UsageError(f"{work} cannot play. {cause}") from None
        yield Computer(game, plan, sandbox, submission)


def _require_functions(game: PlayableGame, plan: Plan, call: str) -> None:
    """A rubric can inherit a game, and drop the part that plays it."""
    listed = {name for names in game.rubric.data["files"].values() for name in names}
    dropped = listed.intersection(re.findall(r"\w+", call)) - {each.name for each in plan.outline.wanted}
    if dropped:
        raise UsageError(
            f"{plan.name} does not ask for {min(dropped)}(), so the computer cannot play it. "
            "Two people can, with --people 2."
        )


def _function(call: str) -> str:
    return call.partition("(")[0]


def _forfeit(exam: Examination, call: str, sentence: str, frames: Sequence[Frame]) -> Forfeit:
    functions, sources = exam.loader.functions, exam.sources
    empty = [name for name, function in functions.items() if function.state == "stub"]
    if _function(call) in empty:
        sentence, frames = _UNWRITTEN, ()
    elif empty:
        sentence += f" Not written yet: {', '.join(empty)}."
    definition = functions[_function(call)].frames if _function(call) in functions else ()
    lines = [f"{_function(call)}() {sentence}", f"  in {call}"]
    if own := [frame for frame in (*definition, *frames) if frame.path in sources]:
        lines.append(f"  at {locate(own, sources)}")
        code = sources[own[-1].path].lines[own[-1].line - 1 : own[-1].line]
        lines += [f"    {one_line(line.strip(), 120)}" for line in code]
    return Forfeit("\n".join(one_line(line, 1000) for line in lines))
