"""From a class's work to the pairs that are worth a person's look. No student code is run or parsed."""

from collections.abc import Iterable, Iterator, Sequence

from grader.model.result import Submitter
from grader.model.submission import Outline, Source, Submission
from grader.model.text import one_line
from grader.reports.class_row import FailedCheck
from grader.similarity.evidence import code_evidence, trait_evidence
from grader.similarity.features import MAX_CHARACTERS, Features, Trait, find_features, given_names
from grader.similarity.index import FEWEST_COMMON, RarityIndex
from grader.similarity.matching import marked_lines, matching_code, matching_prose
from grader.similarity.pairs import Entrant, MatchingPart, Ranking, SimilarPair
from grader.similarity.shortlist import shortlist

THRESHOLD = 0.35
"""The least similarity that is listed."""
_NAMED = 5


def enter(
    student: Submitter, work: Submission, faults: Iterable[FailedCheck] = (), term: str = ""
) -> Entrant:
    # The graded modules come first, so that the limit on size falls on the others.
    sources = sorted(work.sources, key=lambda source: source.module not in work.homes.values())
    answers = ((each.check, each.key) for each in faults if each.has_answers)
    return Entrant(student, tuple(source for source in sources if source.text.strip()), tuple(answers), term)


class ClassComparison:
    def __init__(self, entrants: Iterable[Entrant], outline: Outline) -> None:
        self.entrants = sorted(entrants, key=lambda each: (each.term, each.student.id))
        self._given = given_names(outline.skeleton)
        skeleton = find_features(
            [Source(path, text, path) for path, text in outline.skeleton.items()], self._given
        )
        self.index = RarityIndex(map(self._features, self.entrants), skeleton)
        self._usual_words = self.index.usual_words()

    def rank(self, top: int | None = None, threshold: float = THRESHOLD) -> Ranking:
        """``top`` is the most pairs to list: by default two for every three students, and at least 20."""
        current = sum(not each.term for each in self.entrants)
        scores = {pair: self.index.similarity(*pair) for pair in self.index.candidates(current)}
        found = {pair for pair in scores if scores[pair] >= threshold}
        teammates = {(a, b) for a, b in found if self.entrants[a].team == self.entrants[b].team != ""}
        alike = sorted(found - teammates, key=lambda pair: (-scores[pair], pair))
        listed, groups = shortlist(alike, top or max(20, current * 2 // 3))
        numbers: dict[int, int] = {}
        pairs = []
        for a, b in listed:
            evidence, parts = self._explain(self.entrants[a], self.entrants[b])
            if self.entrants[a].student.id == self.entrants[b].student.id:
                evidence.append("They have the same id, so this may be one student who repeats the course.")
            if len(groups[a]) > 2:
                names = self._names(groups[a])
                evidence.append(f"They are in a group of {len(groups[a])} linked by likeness: {names}.")
            group = numbers.setdefault(groups[a][0], len(numbers) + 1)
            pairs.append(
                SimilarPair(self.entrants[a], self.entrants[b], scores[a, b], tuple(evidence), parts, group)
            )
        return Ranking(
            tuple(pairs), len(self.entrants), tuple(self._notes(len(listed), len(alike), len(teammates)))
        )

    def _features(self, entrant: Entrant) -> Features:
        """Found again for the few who are listed, since keeping every student's would take much memory."""
        features = find_features(entrant.sources, self._given)
        for check, digest in entrant.wrong_answers:
            features.add(Trait.WRONG_ANSWERS, f"{check} {digest}", check)
        return features

    def _explain(self, a: Entrant, b: Entrant) -> tuple[list[str], tuple[MatchingPart, ...]]:
        in_a, in_b = self._features(a), self._features(b)
        code = matching_code(in_a, in_b, self.index)
        evidence = [
            *code_evidence(a, b, code, in_a),
            *trait_evidence(a, in_a, in_b, self.index, self._usual_words),
        ]
        prose = matching_prose(in_a, in_b, self.index, marked_lines(code))
        parts = sorted([*code, *prose], key=lambda part: (part.a.source, part.a.first))
        return evidence or ["Short runs of code match, but no longer part."], tuple(parts)

    def _notes(self, listed: int, alike: int, teammates: int) -> Iterator[str]:
        if teammates:
            yield f"Left out {teammates:,} of the pairs found, since the roster has the two in one team."
        if listed < alike:
            yield f"The list is cut to {listed:,} of the {alike:,} pairs found. --top {alike} lists them all."
        if len(self.entrants) <= FEWEST_COMMON:
            yield (
                "With so few submissions, little is known of what is common, and honest work looks more "
                "alike. An earlier term's results would help."
            )
        for crowd in self.index.crowds():
            yield (
                f"{len(crowd):,} submissions have the same code, names and layout aside, which is so many "
                f"that it counts as common: {self._names(crowd)}."
            )
        sizes = (sum(len(source.text) for source in each.sources) for each in self.entrants)
        if long := [student for student, size in enumerate(sizes) if size > MAX_CHARACTERS]:
            yield f"Only the first {MAX_CHARACTERS:,} characters were compared for {self._names(long)}."

    def _names(self, students: Sequence[int]) -> str:
        named = sorted(students[:_NAMED])
        more = f" and {len(students) - len(named):,} more" if len(students) > len(named) else ""
        return ", ".join(one_line(self.entrants[student].id, 60) for student in named) + more
