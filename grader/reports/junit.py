"""JUnit XML: a suite for each part and a case for each check. Points go in properties."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.model.result import CheckResult, Result, Status, Verdict, points
from grader.model.text import one_line
from grader.reports.statuses import STATUS_SENTENCES
from grader.reports.totals import parts
from grader.reports.wording import feedback, overview

_TAGS = {Verdict.WRONG: "failure", Verdict.UNWRITTEN: "failure", Verdict.SKIPPED: "skipped"}


def render_junit(result: Result) -> str:
    result = result.for_student()
    root = Element("testsuites", name=one_line(result.assignment))
    totals = {"status": result.status.value, "max_score": points(result.max_score)}
    if result.score is not None:
        totals["score"] = points(result.score)
    _properties(root, totals)
    if result.status is not Status.GRADED:
        _status_suite(root, result)
    for part in parts(result):
        suite = SubElement(root, "testsuite", name=one_line(part.name))
        _properties(suite, {"part_score": points(part.score), "part_max_score": points(part.max_score)})
        for check in part.checks:
            _case(suite, check, result)
    if len(root) > 1 and (text := overview(result)):
        SubElement(root[1], "system-out").text = text
    for element in (root, *root.iter("testsuite")):
        _count(element)
    indent(root)
    # Character references keep the file right in whatever encoding it is then written.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="us-ascii").decode()}\n'


def _status_suite(root: Element, result: Result) -> None:
    """Without this, a run in which nothing was graded would show as green."""
    suite = SubElement(root, "testsuite", name="submission")
    case = SubElement(suite, "testcase", name=result.status.value, classname=one_line(result.assignment))
    message = STATUS_SENTENCES[result.status]
    if result.status is Status.NEEDS_REVIEW:
        SubElement(case, "skipped", message=message)
    else:
        SubElement(case, "error", message=message, type=result.status.value).text = overview(result)


def _case(suite: Element, check: CheckResult, result: Result) -> None:
    case = SubElement(suite, "testcase", name=one_line(check.full_title), classname=one_line(check.id))
    if check.location:
        case.set("file", one_line(check.location.file))
        if check.location.cell is None:
            case.set("line", str(check.location.line))
    _properties(case, {"points": points(check.score), "max_points": points(check.required_points)})
    text = feedback(check, result)
    if not check.passed:
        tag = "skipped" if check.extra else _TAGS.get(check.verdict, "error")
        outcome = SubElement(case, tag, message=one_line(check.message or check.label))
        if tag != "skipped":
            outcome.set("type", check.verdict.value)
            outcome.text = text
    elif text:
        SubElement(case, "system-out").text = text


def _properties(parent: Element, values: dict[str, str]) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values.items():
        SubElement(properties, "property", name=name, value=value)


def _count(element: Element) -> None:
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in counted.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
