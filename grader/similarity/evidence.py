"""Says in plain words what two students have in common."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from grader.model.text import one_line
from grader.repair.edits.spelling import near
from grader.similarity.features import Features, Trait
from grader.similarity.index import RarityIndex
from grader.similarity.matching import marked_lines, matching_traits
from grader.similarity.pairs import Entrant, LineRange, MatchingPart

_EXAMPLES = 3
_WORDS_TRIED = 30
_SHORTEST_WORD = 5


def code_evidence(a: Entrant, b: Entrant, parts: Sequence[MatchingPart], in_a: Features) -> Iterator[str]:
    if [source.text.split() for source in a.sources] == [source.text.split() for source in b.sources]:
        yield "The text is the same, spacing aside."
    elif parts:
        longest = max(parts, key=lambda part: part.a.last - part.a.first)
        code = {(place.source, line) for place in in_a.places for line in (place.first, place.last)}
        marked = code & marked_lines(parts)
        yield (
            f"At least {len(marked)} of the first's {len(code)} lines of code match, names and layout aside. "
            f"The longest part starts at {_where(a, longest.a)} and at {_where(b, longest.b)}."
        )


def trait_evidence(
    a: Entrant, in_a: Features, in_b: Features, index: RarityIndex, usual: Mapping[str, int]
) -> Iterator[str]:
    def shared(trait: Trait) -> list[int]:
        return matching_traits(in_a, in_b, index, trait)

    def who_else(digest: int) -> str:
        others = index.holders(digest) - 2
        return "nobody else" if not others else "1 other" if others == 1 else f"{others} others"

    for digest in shared(Trait.DEAD_CODE)[:1]:
        if place := in_a.traits[digest].place:
            line = _quote(a.sources[place.source].lines[place.first - 1])
            yield f"The same unused or unreachable code, shared with {who_else(digest)}: {line}."
    for digest in shared(Trait.PHRASE)[:1]:
        line = _quote(in_a.traits[digest].text.strip(" \t#\"'"))
        yield f"The same wording in a comment or string, shared with {who_else(digest)}: {line}."
    words = {in_a.traits[digest].text: digest for digest in shared(Trait.WORD)}
    tried = [word for word in words if len(word) >= _SHORTEST_WORD][:_WORDS_TRIED]
    if odd := [word for word in tried if _looks_misspelt(word.lower(), index.holders(words[word]), usual)]:
        yield f"The same unusual spelling: {_listed(map(_quote, odd))}."
    if rare := [word for word in tried if word not in odd and index.holders(words[word]) == 2]:
        yield f"Names or words that nobody else uses: {_listed(map(_quote, rare))}."
    if checks := shared(Trait.WRONG_ANSWERS):
        named = (f"{one_line(in_a.traits[each].text, 60)} (shared with {who_else(each)})" for each in checks)
        yield f"The same wrong answers in {_listed(named)}."


def _looks_misspelt(word: str, holders: int, usual: Mapping[str, int]) -> bool:
    """There is no dictionary but the class. A word with another ending, such as a plural, does not count."""
    alike = (other for other in usual if other[:2] == word[:2] and other[-1] == word[-1])
    return word.isalpha() and any(
        other.isalpha() and usual[other] > 2 * holders for other in near(word, alike)
    )


def _where(entrant: Entrant, lines: LineRange) -> str:
    return one_line(str(entrant.sources[lines.source].locate(lines.first)), 80)


def _quote(text: str) -> str:
    return f'"{one_line(text.strip(), 70)}"'


def _listed(items: Iterable[str]) -> str:
    every = list(items)
    return ", ".join(every[:_EXAMPLES]) + (f" and {len(every) - _EXAMPLES} more" if every[_EXAMPLES:] else "")
