"""Matches and scores measure strength, and so cannot say that a changed reference is wrong."""

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from grader.compare.score import score_of
from grader.model.module_names import owner_of
from grader.model.plan import Check, Plan
from grader.source.names import defined_names, mentioned_names


@dataclass(frozen=True)
class _Piece:
    """A method of the reference, or a statement that is outside its functions."""

    file: str
    lines: range
    owner: str
    """The class that it is in, if any."""
    names: frozenset[str]
    """What it defines. The parts of a class that no code calls by name go by the class's own."""
    mentions: frozenset[str]


def measures_strength(check: Check) -> bool:
    return bool(check.match or score_of(check))


def without_matches(plan: Plan) -> Plan:
    return replace(plan, checks=tuple(check for check in plan.checks if not check.match))


def for_mistakes(plan: Plan) -> Plan:
    """How strongly a known mistake plays says nothing of how it is charged."""
    named = {mistake.check for mistake in plan.mistakes}
    kept = (check for check in plan.checks if check.id in named or not measures_strength(check))
    return replace(plan, checks=tuple(kept))


def lines_for_strength(plan: Plan) -> set[tuple[str, int]]:
    """The files and lines of the reference that only matches and scores judge, such as a heuristic."""
    counted = [check for check in plan.checks if check.counted]
    measured = {check.function for check in counted if measures_strength(check)}
    if not measured:
        return set()
    compared = {check.function for check in counted if check.is_asked and not measures_strength(check)}
    pieces = [piece for file, text in plan.reference.items() for piece in _pieces(file, text)]
    # A graded function with no right answers of its own is no mere helper of one that has some.
    free = {each.name for each in plan.outline.wanted} - set(map(owner_of, compared))
    left = _used_by(measured, pieces, ()) - _used_by(compared, pieces, free)
    return {(piece.file, line) for piece in left for line in piece.lines}


def _used_by(functions: Iterable[str], pieces: Collection[_Piece], apart: Collection[str]) -> set[_Piece]:
    """Since no type is known, ``x.push()`` uses every ``push``."""
    names = {name for function in functions for name in function.split(".")}
    found: set[_Piece] = set()
    while more := {each for each in pieces if each.names & names and each.owner not in apart} - found:
        found |= more
        names |= {name for each in more for name in each.mentions if name not in apart}
    return found


def _pieces(file: str, text: str) -> Iterator[_Piece]:
    for top in ast.parse(text).body:
        owner = top.name if isinstance(top, ast.ClassDef) else ""
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            is_named = not owner or (isinstance(node, ast.FunctionDef) and not node.name.startswith("__"))
            names = frozenset(defined_names(node) if is_named else [owner])
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            yield _Piece(file, lines, owner, names, frozenset(mentioned_names(node)))
