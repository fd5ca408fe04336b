"""A submission with some lines rewritten, which remembers where each of its lines came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from grader.model.messages import Rewrite
from grader.model.result import Edit
from grader.model.submission import Source, Submission

Line = tuple[str, int]
"""A file's path and a line's number."""


@dataclass(frozen=True)
class Draft:
    original: Submission
    rewritten: Mapping[Line, str] = field(default_factory=dict)
    """New text for lines of the original. One of those may have become several."""

    @cached_property
    def submission(self) -> Submission:
        return replace(self.original, sources=tuple(map(self._rewrite, self.original.sources)))

    def _rewrite(self, source: Source) -> Source:
        origins = self._origins[source.path]
        cells = tuple((origins.index(first) + 1, cell) for first, cell in source.cells)
        return replace(source, text="\n".join(self._texts(source)), cells=cells)

    def _texts(self, source: Source) -> list[str]:
        return [self.rewritten.get((source.path, at), line) for at, line in enumerate(source.lines, 1)]

    @cached_property
    def _origins(self) -> dict[str, list[int]]:
        """For each line of each file as it is now, the number that it had at first."""
        return {
            source.path: [at for at, text in enumerate(self._texts(source), 1) for _ in text.split("\n")]
            for source in self.original.sources
        }

    def has(self, path: str, line: int) -> bool:
        return 1 <= line <= len(self._origins.get(path, ()))

    def origin(self, path: str, line: int) -> Line:
        return path, self._origins[path][line - 1]

    def with_edit(self, edit: Rewrite) -> "Draft":
        """``edit`` counts lines as they are now."""
        path, changes = edit[0], dict(edit[1])
        source = next(each for each in self.submission.sources if each.path == path)
        touched: dict[Line, list[str]] = {self.origin(path, line): [] for line in changes}
        for number, text in enumerate(source.lines, 1):
            touched.get(self.origin(path, number), []).append(changes.get(number, text))
        joined = {line: "\n".join(filter(None, texts)) for line, texts in touched.items()}
        lines = next(each.lines for each in self.original.sources if each.path == path)
        undone = {line for line, text in joined.items() if text == lines[line[1] - 1]}
        rewritten = {**self.rewritten, **joined}
        return Draft(self.original, {line: text for line, text in rewritten.items() if line not in undone})

    def edits_since(self, earlier: "Draft") -> dict[Line, Edit]:
        sources, edits = {source.path: source for source in self.original.sources}, {}
        for (path, line), after in sorted(self.rewritten.items()):
            place, before = sources[path].locate(line), sources[path].lines[line - 1]
            if after != earlier.rewritten.get((path, line), before):
                edits[path, line] = Edit(place.file, place.line, place.cell, before, after)
        return edits
