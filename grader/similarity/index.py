"""How rare each feature is in a class, and how alike that makes two students."""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from math import log

from grader.similarity.features import Features, Trait

WORTH = {Trait.WORD: 0.5, Trait.PHRASE: 1.0, Trait.DEAD_CODE: 8.0, Trait.WRONG_ANSWERS: 8.0}
"""Of a trait, in runs of code that are equally rare."""
CHANCE = 40.0
"""Counted against every pair, in runs, so that a few shared lines in a tiny solution stay a weak sign."""
COMMON_SHARE = 1 / 3
FEWEST_COMMON = 10
"""A feature is common, and weighs nothing, once so many others have it. A ring of copies stays below that."""

# Each bounds the work that is done for one student, whatever the size of the class.
_RAREST = 200
_NEIGHBOURS = 8
_CANDIDATES = 8


class RarityIndex:
    """Keeps only hashes, packed, and refers to each student by their position."""

    def __init__(self, students: Iterable[Features], skeleton: Features) -> None:
        self._runs: list[array[int]] = []
        self._traits: list[dict[Trait, array[int]]] = []
        self._holders: Counter[int] = Counter()
        self._words: dict[int, str] = {}
        given = {*skeleton.runs, *skeleton.traits}
        for features in students:
            self._add(features, given)
        common = max(FEWEST_COMMON, len(self._runs) * COMMON_SHARE)
        # Inverse document frequency, by the number of holders: from 1 for two students down to 0.
        self._weights = [0.0, 1.0]
        self._weights += (max(0.0, 1 - log(others, common)) for others in range(1, len(self._runs)))
        self._own = [self.weight(runs) for runs in self._runs]

    def _add(self, features: Features, given: set[int]) -> None:
        traits = {trait: array("q") for trait in Trait}
        for digest, sighting in features.traits.items():
            if digest not in given:
                traits[sighting.trait].append(digest)
        self._runs.append(array("q", set(features.runs) - given))
        self._traits.append(traits)
        for digests in (self._runs[-1], *traits.values()):
            self._holders.update(digests)
        self._words.update(
            (digest, features.traits[digest].text)
            for digest in traits[Trait.WORD]
            if self._holders[digest] == 3
        )

    def holders(self, digest: int) -> int:
        return self._holders[digest]

    def usual_words(self) -> dict[str, int]:
        """Those that three or more students use, with how many do."""
        return {word.lower(): self._holders[digest] for digest, word in self._words.items()}

    def weight(self, digests: Iterable[int]) -> float:
        return sum(map(self._weights.__getitem__, map(self._holders.__getitem__, digests)))

    def similarity(self, a: int, b: int) -> float:
        """The shared weight as a part of the lighter work's, so that padding a copy does not hide it."""
        code = self.weight(set(self._runs[a]).intersection(self._runs[b]))
        traits = sum(
            worth * self.weight(set(self._traits[a][trait]).intersection(self._traits[b][trait]))
            for trait, worth in WORTH.items()
        )
        return (code + traits) / (min(self._own[a], self._own[b]) + traits + CHANCE)

    def crowds(self) -> list[list[int]]:
        """Students with the same code, of whom there are so many that it weighs nothing."""
        alike = defaultdict(list)
        for student, runs in enumerate(self._runs):
            if len(runs) > CHANCE:
                alike[sum(runs)].append(student)
        return [students for students in alike.values() if not self._weights[len(students)]]

    def candidates(self, current: int) -> set[tuple[int, int]]:
        """The pairs worth scoring. Only the first ``current`` students look for their like."""
        # Code and traits each have their own allowance, or a shared comment could crowd out all the code.
        rarest = [
            self._rarest(self._runs[student]) + self._rarest(chain(*self._traits[student].values()))
            for student in range(current)
        ]
        # Every holder is posted, since what is among one student's rarest need not be among the other's.
        postings = {digest: array("i") for digest in set(chain(*rarest))}
        for student, runs in enumerate(self._runs):
            for digest in filter(postings.__contains__, chain(runs, *self._traits[student].values())):
                postings[digest].append(student)
        pairs: set[tuple[int, int]] = set()
        for student in range(current):
            votes: Counter[int] = Counter()
            for digest in rarest[student]:
                votes.update(_around(postings[digest], student))
            del votes[student]
            pairs.update(
                (min(student, other), max(student, other)) for other, _ in votes.most_common(_CANDIDATES)
            )
        return pairs

    def _rarest(self, digests: Iterable[int]) -> "array[int]":
        """Of what somebody else has too."""
        counted = ((self._holders[digest], digest) for digest in digests)
        shared = sorted(each for each in counted if each[0] > 1 and self._weights[each[0]])
        return array("q", (digest for _, digest in shared[:_RAREST]))


def _around(students: "array[int]", student: int) -> "array[int]":
    """The nearest few. A ring too big for that is still found whole, as a chain of pairs."""
    at = bisect_left(students, student)
    return students[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
