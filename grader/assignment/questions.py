"""Compiling one body of a check: each of its cases becomes a question, with the reference's answer."""

import ast
import inspect
import json
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from grader.assignment.author_errors import blaming, check_case
from grader.assignment.calls import call_template, fields_of, filled
from grader.assignment.definitions import BodyDefinition, Case
from grader.assignment.reference import Layer, Reference
from grader.assignment.spelling import suggestion
from grader.assignment.steps import Steps, latest_run
from grader.compare.base import Context, Unusable
from grader.compare.equal import Equal
from grader.errors import RubricError
from grader.judge.countdown import with_countdown
from grader.model.module_names import module_name
from grader.model.plan import Body, Json, Limits, Question
from grader.model.text import one_line
from grader.runner.bodies import BodyRunner, supplied
from grader.runner.counting import runnable
from grader.runner.signals import Skipped
from grader.runner.timed_cases import TIME_LEFT
from grader.runner.transport import Transport
from grader.source.names import defined_names, mentioned_names

# A counted second may take this many of the processor's: on a slow machine, with an agent that leaves much of
# its work to the standard library.
_SLACK = 20

_WORKED_OUT = "The check works this answer out from what the code shown gives."
_IN_OUTLINE = "# Not code to run: the check makes its calls from these values."


def as_json(value: Any) -> Any:
    """As it comes out of a message."""
    return value if value is None or type(value) in (bool, int, str) else json.loads(json.dumps(value))


class _Sample:
    """One case, as a comparison gets it: see ``grader.compare.base.Sample``."""

    def __init__(
        self,
        case: Case,
        arguments: dict[str, Json],
        runner: BodyRunner,
        reference: Reference,
        is_watched: bool,
    ) -> None:
        self.case: Mapping[str, Any] = case
        self.domain: Any = reference.domain
        self.arguments = arguments
        self.settings: dict[str, Json] = {}
        self.observed: list[Any] = []
        """The reference's answer, once it has given one."""
        self.steps = Steps(reference.work)
        self.command = ""
        """How the body ran a program, if it did."""
        self._is_watched = is_watched
        self._runner = runner
        self._work = reference.work

    def observe(self) -> Any:
        if not self.observed:
            with self.steps.watching() if self._is_watched else nullcontext():
                self.observed.append(as_json(self._runner.observe(self.arguments, self.settings)))
            self.command = latest_run(self._work)
        return self.observed[0]

    def plain(self, value: Any) -> Json:
        packed: Json = self._work.plain(value)
        return packed

    def apply(self, function: Callable[..., Any]) -> Any:
        parameters = inspect.signature(function).parameters.values()
        wanted = [each.name for each in parameters if each.name in self.case or each.default is each.empty]
        if unknown := [name for name in wanted if name not in self.case]:
            raise TypeError(f"{function.__name__}() takes {unknown[0]!r}, which is not a field of the case")
        return function(**{name: self.case[name] for name in wanted})


class BodyCompiler:
    def __init__(
        self,
        id: str,
        function: str,
        definition: BodyDefinition,
        layer: Layer,
        names: Mapping[str, Any],
        reference: Reference,
    ) -> None:
        """``function`` is what the check judges, and ``names`` all that its checks.py defines."""
        assert layer.checks
        self._id = id
        self._function = function
        self._definition = definition
        self._layer = layer.position
        self._file = layer.checks
        self._names = names
        self._reference = reference
        line = definition.function.__code__.co_firstlineno
        self._where = f"{self._file.path}, line {line}: the check {id}"
        if (node := self._file.function_at(line)) is None:
            raise self._fault("its body must be a plain function at the top level of this file.")
        self._node = node
        self._parameters = inspect.signature(definition.function).parameters
        self._timing = reference.timing if TIME_LEFT in self._parameters else None
        self._clock = [TIME_LEFT] if self._timing else []
        self._fields = [
            name for name in self._parameters if name not in (*supplied(reference.work), *self._clock)
        ]
        self._named: set[tuple[str, str]] = set()
        """The classes and functions that the cases hold, each with its module."""

    def compile(self) -> Body | None:
        """None if every case needs something that the rubric has dropped."""
        definition, reference = self._definition, self._reference
        with blaming(self._id, reference, self._fault):
            cases = [self._as_fields(case) for case in reference.cases(definition.cases, self._where)]
            seconds = self._seconds_for(len(cases))
            reference.watchdog.restart(seconds)
            self._check_names(cases)
            arguments = [self._arguments(case) for case in cases]
            module = self._file.cut(self._node, [name for home, name in self._named if home == "checks"])
            self._prepare(module)
            samples = [self._sample(*each) for each in zip(cases, arguments, strict=True)]
            samples = [sample for sample in samples if not self._needs_what_is_dropped(sample)]
            questions = tuple(self._question(sample) for sample in samples)
            reference.work.kept.clear()
            self._require_a_pass(questions, samples)
        if not questions:
            return None
        return Body(
            self._file.source_of(module),
            self._node.name,
            definition.compare.path(),
            questions,
            definition.compare.options(),
            self._reword(definition.advice),
            seconds,
        )

    def _seconds_for(self, cases: int) -> float | None:
        """Where the counted clock limits each case, the processor's limit only stands behind it."""
        if not self._timing:
            return self._definition.seconds
        usual: float = self._reference.rubric.data["limits"].get("cpu_seconds", Limits.cpu_seconds)
        return (self._definition.seconds or usual) + cases * self._timing.seconds * _SLACK

    def _fault(self, problem: str) -> RubricError:
        return RubricError(one_line(f"{self._where}: {problem}", 600))

    def _reword(self, text: str) -> str:
        return self._reference.domain.reword(self._layer, text)

    def _as_fields(self, case: Any) -> Case:
        """A case is a dictionary of fields, the body's one argument, or a tuple of its arguments."""
        fields = self._fields
        required = [name for name in fields if self._parameters[name].default is inspect.Parameter.empty]
        if isinstance(case, dict) and case.keys() >= set(required):
            return case
        if len(required) == 1 == len(fields):
            return {fields[0]: case}
        if isinstance(case, (tuple, list)) and len(required) <= len(case) <= len(fields):
            return dict(zip(fields, case, strict=False))
        takes = ", ".join(fields) or "no fields"
        hint = " The grader supplies time_left only if the rubric sets [limits] move_seconds."
        problem = f"its body takes {takes}, and one of its cases is {case!r:.80}."
        raise self._fault(problem + hint if TIME_LEFT in fields else problem)

    def _check_names(self, cases: list[Case]) -> None:
        shown = fields_of(self._definition.shown or "")
        for name in shown:
            if name not in cases[0]:
                raise self._fault(
                    f"shown names {name!r}, which is no field of a case. {suggestion(name, cases[0])}"
                )
        known = [*self._fields, *self._reference.work.wanted]
        for name in self._definition.max_calls:
            if name.partition(".")[0] not in known:
                raise self._fault(
                    f"max_calls names {name!r}, which is no field or function. {suggestion(name, known)}"
                )
        for case in cases:
            check_case(case, [*self._fields, *shown], self._reference.domain.case_fields, self._where)

    def _arguments(self, case: Case) -> dict[str, Json]:
        transport = Transport(self._reference.work, self._names)
        transport.named = self._named
        return {name: transport.pack(case[name]) for name in self._fields if name in case}

    def _prepare(self, module: ast.Module) -> None:
        """What all the cases share. ``module`` is the body with its helpers."""
        definition, work = self._definition, self._reference.work
        code = runnable(module, str(self._file.path), self._reference.timing is not None)
        self._runner = BodyRunner(
            work, code, self._node.name, definition.compare.observer, list(definition.max_calls), self._timing
        )
        self._uses = mentioned_names(module)
        self._uses |= {node.name for node in ast.walk(module) if isinstance(node, ast.alias)}  # skip as s
        public = [*work.domain.supplied, *filter(self._is_handed_out, self._uses & self._names.keys())]
        public += self._clock
        template = definition.shown or call_template(self._node, self._fields, public, self._reference.domain)
        self._template = template and self._reword(template)

    def _is_handed_out(self, name: str) -> bool:
        """Whether a name in checks.py is that of a function or a class of a given file."""
        thing = self._names[name]
        is_given = getattr(thing, "__module__", "") in map(module_name, self._reference.sources.given)
        return is_given and getattr(thing, "__name__", "") == name

    def _sample(self, case: Case, arguments: dict[str, Json]) -> _Sample:
        self._reference.domain.take_case(case, self._where)
        is_watched = not self._template and not case.keys() & {"made", "shown"}
        sample = _Sample(case, arguments, self._runner, self._reference, is_watched)
        sample.settings = self._definition.compare.settings(sample)
        return sample

    def _needs_what_is_dropped(self, sample: _Sample) -> bool:
        withdrawn, work = self._reference.withdrawn, self._reference.work
        if not withdrawn:
            return False
        earlier, work.touched = work.touched, set()
        with suppress(Skipped):
            sample.observe()
        is_needed = not withdrawn.isdisjoint(work.touched)
        work.touched |= earlier
        return is_needed

    def _question(self, sample: _Sample, is_part: bool = False) -> Question:
        """A part is a smaller case within another. It is asked only to explain a wrong answer."""
        case, comparison, domain = sample.case, self._definition.compare, self._reference.domain
        expected = as_json(comparison.expect(sample))
        # Even where the case gives the answer, a fault in the body must show now and not on a student's work.
        with suppress(Skipped):
            sample.observe()
        limits = {} if is_part else self._definition.max_calls
        watched = [
            name for name in (*limits, *comparison.watched(sample.arguments)) if name in sample.arguments
        ]
        calls = {name: self._shown(case, name) for name in watched}
        is_skippable = bool(self._uses & {"skip", "work"}) or domain.may_skip(case, self._uses)
        question = Question(
            arguments=sample.arguments,
            call=self._shown(case),
            expected=expected,
            settings=sample.settings,
            max_calls={name: sample.apply(most) if callable(most) else most for name, most in limits.items()},
            about=self._reword(case.get("about", "")),
            words="" if "expected" in self._fields else self._reword(case.get("expected", "")),
            skippable=is_skippable,
            one_of=case.get("one_of", "") if is_skippable else "",
            named={name: call for name, call in calls.items() if call.startswith(f"{name} = ")},
        )
        question = self._pasteable(question, sample)
        if self._timing:
            question = with_countdown(question, self._timing.seconds)
        parts: dict[str, Question | None] = {repr(sample.arguments): None}

        def ask_part(part: Mapping[str, Any]) -> Question | None:
            arguments = self._arguments(dict(part))
            if (key := repr(arguments)) not in parts:
                parts[key] = None
                with suppress(Skipped):
                    parts[key] = self._question(self._sample(dict(part), arguments), is_part=True)
            return parts[key]

        # A part's right answer is the reference's, which will not do where the case accepts another.
        return domain.complete(question, case, self._layer, ask_part if expected == sample.observed else None)

    def _pasteable(self, question: Question, sample: _Sample) -> Question:
        """With a call that needs nothing of the checks' own, unless the author has written one."""
        if self._definition.shown or "shown" in sample.case:
            return question
        if sample.command:
            return replace(question, call=sample.command)
        if sample.observed and (code := sample.steps.code):
            is_direct = as_json(sample.plain(sample.steps.last_answer)) == sample.observed[0]
            is_value = isinstance(self._definition.compare, Equal)
            about = question.about if is_direct or not is_value else f"{question.about} {_WORKED_OUT}".strip()
            question = replace(question, call=code, about=about)
        elif not sample.steps.is_empty:
            question = replace(question, call=f"{_IN_OUTLINE}\n{question.call}")
        passed = {
            name
            for home, name in self._named
            if home == "checks" and re.search(rf"\b{name}\b", question.call)
        }
        if not passed:
            return question
        setup = self._file.definitions_of(passed)
        # The student is given these, so they are private no longer.
        private = {name for node in ast.parse(setup).body for name in defined_names(node)}

        def public(code: str) -> str:
            return re.sub(r"\w+", lambda word: word[0].lstrip("_") if word[0] in private else word[0], code)

        named = {name: public(call) for name, call in question.named.items()}
        return replace(question, call=public(question.call), named=named, setup=public(setup))

    def _shown(self, case: Mapping[str, Any], named: str = "") -> str:
        """The call that the feedback prints. The field ``named`` is first assigned to its name."""
        if "made" in case and self._definition.shown is None:
            return str(case["made"])
        template = self._reword(case["shown"]) if "shown" in case else self._template
        if not template or not case.keys() >= set(fields_of(template)):
            holes = [f"{{{name}}}" for name in self._fields if name in case]
            template = f"{self._function}({', '.join(holes + self._clock)})"
        # A last argument that is None, as it is by default, is left out.
        for last in self._fields[-1:]:
            if self._parameters[last].default is None and case.get(last) is None:
                template = template.replace(f", {{{last}}})", ")")
        return filled(template, dict(case), named)

    def _require_a_pass(self, questions: tuple[Question, ...], samples: list[_Sample]) -> None:
        """Raises Unusable if the reference's own answers would be judged wrong."""
        comparison, judge = self._definition.compare, self._reference.domain.in_judge
        answered = [
            (each, sample.observed[0])
            for each, sample in zip(questions, samples, strict=True)
            if sample.observed
        ]
        findings = comparison.judge(answered, Context(judge, judge.new_choices())) if answered else ()
        for finding, (question, _) in zip(findings, answered, strict=False):
            if finding and finding.explain:
                call = comparison.about(question.call, judge)
                raise Unusable(f"fails this check: {call} {finding.explain().sentence}")
