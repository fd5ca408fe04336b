"""One side of a pair's page: a student's code, with the lines that match the other's marked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from grader.model.result import Location
from grader.reports.listing import Listing, fit_files
from grader.similarity.pairs import Entrant, LineRange

MOST_PARTS = 50
"""Set beside their counterparts. The rest are only marked in the whole files."""
_MOST_LINES = 200


@dataclass(frozen=True)
class Passage:
    start: Location
    html: Markup
    anchor: str | None
    """The id of its first line in the whole file, if the listing reaches so far."""
    left_out: int


class PairSide:
    def __init__(self, entrant: Entrant, parts: Sequence[LineRange], prefix: str) -> None:
        """``prefix`` keeps this side's ids apart from the other's."""
        self.entrant, self._parts = entrant, parts
        self._marks: defaultdict[int, set[int]] = defaultdict(set)
        for part in parts:
            self._marks[part.source].update(range(part.first, part.last + 1))
        self._files = fit_files(entrant.sources, {part.source for part in parts[:MOST_PARTS]}, prefix)
        self.files_left_out = len(entrant.sources) - len(self._files)

    def listings(self) -> list[Listing]:
        return [file.listing(self._marks[index]) for index, file in sorted(self._files.items())]

    def passage(self, number: int) -> Passage:
        part = self._parts[number]
        file, lines = self._files[part.source], range(part.first, part.last + 1)
        return Passage(
            file.source.locate(part.first),
            file.html(lines[:_MOST_LINES], (), anchors=False),
            f"{file.id}-{part.first}" if part.first <= len(file.markup) else None,
            len(lines[_MOST_LINES:]),
        )
