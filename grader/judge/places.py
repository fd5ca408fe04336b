"""Where in the student's files a function is, and the lines of it that feedback quotes.

A wrong line is worse than none. So where nothing singles a line out, the student is shown the whole function.
"""

from dataclasses import replace
from functools import cached_property

from grader.judge.examination import Examination
from grader.model.module_names import is_script, owner_of
from grader.model.result import CheckResult, Location
from grader.model.submission import Source
from grader.model.text import one_line
from grader.source.blocks import Line, logical_lines, margin_of
from grader.source.functions import MOST_SHOWN, own_names, rows_to_show, statements_of, words_in

_MOST_COLUMNS = 120


class Places:
    def __init__(self, exam: Examination) -> None:
        self._plan, self._loader, self._sources = exam.plan, exam.loader, exam.sources

    def definition(self, function: str) -> Location | None:
        """Where a graded function starts. The fault of a class may be in any of its members."""
        start = self._start(function)
        return start[0].locate(start[1]) if start else None

    def helpers(self, function: str) -> list[str]:
        """What it uses of the student's that no check judges, and that may as well hold the fault."""
        graded = {name for each in self._plan.functions for name in (owner_of(each), each.rpartition(".")[2])}
        # Another class has checks of its own, which speak for its members.
        classes = (
            each for each in self._plan.functions if self._plan.is_class(each) and each != owner_of(function)
        )
        inside = {line.defined_name for name in (function, *classes) for line in self._statements(name)}
        words = words_in(self._statements(function))
        used = (word for word in words if word in self._own_names and word not in graded | inside)
        return [f"{name}()" if self._own_names[name] else name for name in used]

    def only_statement(self, function: str) -> Location | None:
        """The one line of a function that has no other, nor a decorator or a helper."""
        start, lines = self._start(function), self._statements(function)
        if not start or is_script(function) or len(lines) != 2 or self.helpers(function):
            return None
        source, (heading, statement) = start[0], lines
        is_one_row = logical_lines(source.lines, statement.number, statement.number) == [statement]
        return source.locate(statement.number) if is_one_row and heading.code.startswith("def ") else None

    def with_code(self, result: CheckResult) -> CheckResult:
        """With the text of the whole function if no line is marked, or of the lines if several are."""
        if result.passed or result.is_pending or len(result.locations) == 1:
            return result
        if result.location:
            quoted = (
                _numbered(source, [line])
                for location in result.locations[:MOST_SHOWN]
                for source in self._sources.values()
                if (line := source.line_at(location))
            )
            return replace(result, code="\n".join(quoted))
        definition = result.definition or self.definition(result.function)
        for source in self._sources.values():
            if definition and (first := source.line_at(definition)):
                numbers, cut = rows_to_show(source.lines, first, is_script(result.function))
                rest = f"\n... and {cut:,} more line{'s' if cut > 1 else ''}" if cut else ""
                return replace(result, definition=definition, code=_numbered(source, numbers) + rest)
        return result

    def _start(self, function: str) -> tuple[Source, int] | None:
        for frame in self._loader.found(function).frames:
            if source := self._sources.get(frame.path):
                above = enumerate(source.lines[: frame.line], 1)
                headings = [number for number, text in above if text.startswith("class ")]
                return source, headings[-1] if headings and self._plan.is_class(function) else frame.line
        return None

    def _statements(self, function: str) -> list[Line]:
        start = self._start(function)
        return statements_of(start[0].lines, start[1]) if start and not is_script(function) else []

    @cached_property
    def _own_names(self) -> dict[str, bool]:
        return {name: kind for each in self._sources.values() for name, kind in own_names(each.lines).items()}


def _numbered(source: Source, numbers: list[int]) -> str:
    rows = source.lines
    texts = [rows[number - 1][: 4 * _MOST_COLUMNS].expandtabs(4).rstrip() for number in numbers]
    margin = min((len(margin_of(text)) for text in texts if text), default=0)
    return "\n".join(
        f"{source.locate(number).line:>3} | {one_line(text[margin:], _MOST_COLUMNS)}".rstrip()
        for number, text in zip(numbers, texts, strict=True)
    )
