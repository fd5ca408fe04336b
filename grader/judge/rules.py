"""Marking the checks that forbid something. They come after all the others, and make no function faulty."""

import json
from collections.abc import Sequence
from dataclasses import replace

from grader.compare.shapes import is_count, is_flag, is_text, list_of, row
from grader.judge.constant_answers import shows_constant
from grader.judge.examination import Examination
from grader.judge.loading import source_files
from grader.judge.marking import Marking
from grader.judge.outcomes import Mark, Run
from grader.judge.replies import Garbled, expect, read
from grader.judge.scoring import score
from grader.model.codec import encode
from grader.model.plan import Check, Rule
from grader.model.result import Misconception, Verdict
from grader.model.text import listing, one_line
from grader.runner.rule_reader import ReadRules
from grader.sandbox.process import Stopped
from grader.source.forbidden import Breach

_READER = "grader.runner.rule_reader:serve"
# Reading runs no student code, so only a file that is made to be slow to read meets this limit.
_SECONDS_TO_READ = 20
_MOST_NAMED = 4

_is_findings = list_of(row(is_flag, list_of(row(is_text, is_count, is_text, is_text))))


def with_rules(marking: Marking) -> Marking:
    exam = marking.exam
    rules = [(check, check.rule) for check in exam.rules if check.counted and check.rule]
    if not rules:
        return marking
    marks = dict(marking.marks)
    try:
        for (check, rule), (is_written, found) in zip(rules, _read(exam, rules), strict=True):
            breaches = [Breach(*each) for each in found]
            marks[check.id] = _broken(check, rule, breaches, exam) or _kept(check, rule, is_written, marking)
    except (Stopped, Garbled):
        remark = "The code is too large or too deeply nested to be read for this check."
        marks |= {
            check.id: Mark(check, Verdict.CRASHED, remark=remark, is_partial=True) for check, _ in rules
        }
    return replace(
        marking, marks=marks, scores=score([mark for mark in marks.values() if mark.check.counted])
    )


def _read(exam: Examination, rules: Sequence[tuple[Check, Rule]]) -> list[tuple[bool, list[Breach]]]:
    plan, submission = exam.plan, exam.submission
    request: ReadRules = {
        "sources": source_files(submission),
        "homes": dict(submission.homes),
        "aliases": dict(submission.aliases),
        "wanted": encode(plan.outline.wanted),
        "handout": {**plan.outline.skeleton, **plan.given},
        "rules": [(check.function, encode(rule)) for check, rule in rules],
    }
    process = exam.sandbox.companion(_READER).start(plan.limits.memory_mb)
    try:
        process.allow(
            _SECONDS_TO_READ, _SECONDS_TO_READ, 1 << 20, exam.sandbox.clock.now() + _SECONDS_TO_READ
        )
        process.send(json.dumps(request).encode())
        findings: list[tuple[bool, list[Breach]]] = expect(_is_findings, read(process.receive())[1][0])
        return findings
    finally:
        process.close()


def _broken(check: Check, rule: Rule, breaches: Sequence[Breach], exam: Examination) -> Mark | None:
    if not breaches:
        return None
    first, sources = breaches[0], exam.sources
    place, what = sources[first.path].locate(first.line), one_line(first.what, 80)
    subject = exam.plan.spoken(check.function) if check.function else place.file
    is_helper = check.function and first.inside and not f"{first.inside}.".startswith(f"{check.function}.")
    through = f" through {exam.plan.spoken(one_line(first.inside, 80))}" if is_helper else ""
    code = one_line(sources[first.path].lines[first.line - 1].strip(), 100)
    sentences = [f"{subject} uses {what}{through}, which is not allowed here: `{code}`."]
    others = {sources[each.path].locate(each.line): each.what for each in breaches[1:]}
    others.pop(place, None)
    if named := [
        str(at) if each == first.what else f"{at} ({one_line(each, 80)})" for at, each in others.items()
    ]:
        more = ["more"] if named[_MOST_NAMED:] else []
        sentences.append(f"See also {'; '.join([*named[:_MOST_NAMED], *more])}.")
    mistake = Misconception(f"forbidden {what}", f"use {what} where that is not allowed", rule.advice)
    return Mark(check, Verdict.WRONG, remark=" ".join(sentences), breach=(place, mistake))


def _kept(check: Check, rule: Rule, is_written: bool, marking: Marking) -> Mark:
    """Code that does nothing keeps every rule, and so earns nothing for it."""
    exam = marking.exam
    names = [each.name for each in exam.plan.outline.wanted if each.file in rule.files] or [check.function]
    runs = [
        run
        for function, run in marking.runs.items()
        if any(f"{function}.".startswith(f"{name}.") for name in names)
    ]
    if is_written and (not runs or any(map(_shows_work, runs))):
        return Mark(check, Verdict.PASSED)
    subject = exam.plan.spoken(check.function) if check.function else listing([*rule.files], " and ")
    for mark in (mark for run in runs for mark in run.marks if mark.check.counted and not mark.passed):
        if mark.verdict is not Verdict.UNWRITTEN and (check.hidden or not mark.check.hidden):
            remark = f'This earns its points once {subject} does some work. Fix "{mark.check.title}" first.'
            return Mark(check, Verdict.SKIPPED, follows=mark.check.id, remark=remark)
    return Mark(check, Verdict.UNWRITTEN, remark=f"This earns its points once {subject} is written.")


def _shows_work(run: Run) -> bool:
    is_written = any(mark.verdict is not Verdict.UNWRITTEN for mark in run.marks)
    return is_written and not shows_constant(run, run.marks)
