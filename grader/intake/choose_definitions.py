"""Choosing, for each wanted name, the one definition to grade."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.intake.candidates import Candidate, Strength, candidates
from grader.intake.file_types import is_archive_name
from grader.intake.imports import Finder
from grader.intake.names import listed, quoted
from grader.intake.scripts import Likeness, Script
from grader.model.submission import Outline, Wanted

_DIGITS = re.compile(r"\d+")
_MAX_COMPARED = 12
_LATEST = frozenset({"final", "new", "latest", "fixed", "submission", "submit"})


@dataclass
class ChosenDefinitions:
    homes: dict[str, Script] = field(default_factory=dict)
    """For each wanted name, its home: the script that it is taken from."""
    written: set[str] = field(default_factory=set)
    """The wanted names that are more than a stub."""
    considered: set[Script] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    rivals: tuple[tuple[str, ...], ...] = ()


def choose_definitions(
    scripts: Sequence[Script], copies: Mapping[Script, str], outline: Outline, finder: Finder
) -> ChosenDefinitions:
    """``copies`` are the scripts that are copies of given files."""
    found = {wanted: candidates(wanted, scripts, outline, finder) for wanted in outline.wanted}
    ranking = _Ranking(found, copies, outline, finder)
    best = {wanted: ranking.best(each) for wanted, each in found.items() if each}
    choice = ChosenDefinitions(considered={candidate.script for each in found.values() for candidate in each})
    choice.written = {wanted.name for wanted, one in best.items() if one.strength is Strength.WRITTEN}
    started = {wanted.file for wanted in best if wanted.name in choice.written}
    # Keyed by the competing files, so that one sentence covers all the names chosen between them.
    doubtful: dict[tuple[str, ...], list[str]] = defaultdict(list)
    passed_over: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for wanted, winner in best.items():
        if wanted.name not in choice.written:
            is_replaced = wanted.file in started and not ranking.written_in[winner.script]
            if not is_replaced and winner.script not in copies:
                choice.homes[wanted.name] = winner.script
            continue
        choice.homes[wanted.name] = winner.script
        likely = ranking.order(found[wanted])[:_MAX_COMPARED]
        others = [other for other in likely if _differs(other, winner)]
        rivals = [other for other in others if ranking.is_rival(other, winner)]
        if rivals or others:
            origins = (winner.script.origin, *(other.script.origin for other in rivals or others))
            (doubtful if rivals else passed_over)[origins].append(wanted.name)
        least_aside = min(one.script.aside for one in (*found[wanted], *best.values()))
        if winner.script in copies or (not rivals and winner.script.aside > least_aside):
            doubtful[(winner.script.origin,)].append(wanted.name)
    choice.doubts = [_sentence(origins, names) for origins, names in doubtful.items()]
    choice.notes = [_sentence(origins, names) for origins, names in passed_over.items()]
    choice.rivals = tuple(origins for origins in (*doubtful, *passed_over) if len(set(origins)) > 1)
    return choice


def _differs(other: Candidate, winner: Candidate) -> bool:
    if other.strength is not Strength.WRITTEN or other.definition is winner.definition:
        return False
    return other.definition.fingerprint != winner.definition.fingerprint


def _sentence(origins: tuple[str, ...], names: list[str]) -> str:
    start = f"Took {listed(names)} from {quoted(origins[0])}"
    if len(origins) == 1:
        return f"{start}, which is named like a backup, a test or a file of the handout."
    return f"{start}, and not the different version in {listed(map(quoted, origins[1:]), 2)}."


class _Ranking:
    def __init__(
        self,
        found: Mapping[Wanted, list[Candidate]],
        copies: Mapping[Script, str],
        outline: Outline,
        finder: Finder,
    ) -> None:
        self.copies, self.outline, self.finder = copies, outline, finder
        written = [one for each in found.values() for one in each if one.strength is Strength.WRITTEN]
        self.written_in = Counter(one.script for one in written)
        self.written_near = Counter(one.script.folder for one in written)
        self._imported: set[Script] | None = None

    def order(self, found: list[Candidate]) -> list[Candidate]:
        return sorted(found, key=self._rank, reverse=True) if len(found) > 1 else found

    def best(self, found: list[Candidate]) -> Candidate:
        first, *rest = self.order(found)
        # Students may abandon the rightly named file and go on in another, so prefer the more complete one.
        finished = (
            other
            for other in rest
            if other.definition.gaps < first.definition.gaps
            and other.definition.work > first.definition.work
            and self._standing(other) == self._standing(first)
        )
        return next(finished, first)

    def is_rival(self, other: Candidate, winner: Candidate) -> bool:
        """Whether the student may have meant ``other`` and not the winner, so that a person should look."""
        if self._standing(other) < self._standing(winner):
            return False
        if (
            winner.likeness < Likeness.VARIANT
            or other.likeness > Likeness.NONE
            or winner.definition.gaps > other.definition.gaps
        ):
            return True
        # The winner has the right file name. A copy in another part's file is no rival, nor is a small trial,
        # nor a namesake that the winner calls.
        is_pasted = any(other.script.likeness(file) >= Likeness.VARIANT for file in self.outline.skeleton)
        is_called = any(f"{other.script.stem}." in line.code for line in winner.definition.lines)
        return not is_pasted and not is_called and 2 * other.definition.work > winner.definition.work

    def _standing(self, one: Candidate) -> tuple[int, bool, int]:
        return one.strength, one.script not in self.copies, -one.script.aside

    def _rank(self, one: Candidate) -> tuple[Any, ...]:
        """The first of these rules that tells two files apart decides.

        1. Written code beats a stub.
        2. An ordinary path beats one with a word such as old, backup or test, and a zip beside check.pyz.
        3. A fuller definition beats an abandoned start.
        4. The closer name wins: nim.py, then Nim.py or nim (2).py, then ada_nim.py, then any other.
        5. A file that the other work imports wins, then one outside an archive, then one with more work.
        6. The shallower path wins, then "final" or "new" in the path, then the higher number.
        """
        script = one.script
        folders = script.folder.split("/")
        return (
            self._standing(one),
            one.strength is Strength.WRITTEN or self.written_in[script],
            one.likeness,
            script in self._imported_scripts(),
            -sum(map(is_archive_name, folders)),
            self.written_in[script],
            self.written_near[script.folder],
            -len(folders),
            not _LATEST.isdisjoint(script.words),
            # The higher number is the later copy: lab (10) after lab (9) after lab.
            [_DIGITS.sub(lambda number: number[0].zfill(12), part) for part in (*folders, script.stem)],
            script.origin == script.path,
            script.origin,
        )

    def _imported_scripts(self) -> set[Script]:
        """The scripts that are imported by a script with work in it."""
        if self._imported is None:
            self._imported = {
                found.script
                for script in self.written_in
                for module in {item.module for item in script.scan.imports}
                if (found := self.finder.find(script, module)) and found.script is not script
            }
        return self._imported
