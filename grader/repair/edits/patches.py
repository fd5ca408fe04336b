"""Changing part of a file, and leaving the rest as it was written."""

import ast
from collections.abc import Iterable, Sequence
from typing import Any

from grader.source.blocks import margin_of

Patch = dict[int, str]
"""New text for some lines, by their numbers from 1. A text may be empty, or hold several lines."""

Span = tuple[int, int, int, int]
"""The first line and column, and the last. As in ``ast``, a column counts bytes."""

# From the loosest binding to the tightest.
_PRECEDENCE: tuple[tuple[type[ast.AST], ...], ...] = (
    (ast.Lambda, ast.IfExp),
    (ast.Or,),
    (ast.And,),
    (ast.Not,),
    (ast.Compare,),
    (ast.BitOr,),
    (ast.BitXor,),
    (ast.BitAnd,),
    (ast.LShift, ast.RShift),
    (ast.Add, ast.Sub),
    (ast.Mult, ast.MatMult, ast.Div, ast.FloorDiv, ast.Mod),
    (ast.UAdd, ast.USub, ast.Invert),
    (ast.Pow,),
)
_RANKS = {kind: rank for rank, kinds in enumerate(_PRECEDENCE) for kind in kinds}
_TIGHTEST = len(_PRECEDENCE)


def span_of(node: Any) -> Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def start_of(node: Any) -> Span:
    """The empty span just before a node."""
    return node.lineno, node.col_offset, node.lineno, node.col_offset


def end_of(node: Any) -> Span:
    return node.end_lineno, node.end_col_offset, node.end_lineno, node.end_col_offset


def spliced(lines: Sequence[str], changes: Iterable[tuple[Span, str]]) -> Patch:
    """Put each text in place of its span. The spans must not overlap."""
    patch: Patch = {}
    for (first, start, last, end), text in sorted(changes, reverse=True):
        head = patch.get(first, lines[first - 1]).encode()[:start].decode()
        tail = patch.get(last, lines[last - 1]).encode()[end:].decode()
        patch |= dict.fromkeys(range(first, last + 1), "") | {first: head + text + tail}
    return patch


def substituted(lines: Sequence[str], parent: ast.AST, node: ast.AST, other: ast.AST) -> Patch:
    """Put another node in this one's place, in brackets where it needs them."""
    code = ast.unparse(other)
    # ``x.y``, ``x[y]`` and ``x(y)`` hold on to x more tightly than any operator.
    is_held = isinstance(parent, (ast.Attribute, ast.Subscript, ast.Call)) and node is next(
        ast.iter_child_nodes(parent)
    )
    around = _TIGHTEST if is_held else _rank(parent, 0 if isinstance(parent, ast.comprehension) else -1)
    is_loose = _rank(other, _TIGHTEST) < min(_rank(node, _TIGHTEST), around + 1)
    return spliced(lines, [(span_of(node), f"({code})" if is_loose else code)])


def _rank(node: ast.AST, otherwise: int) -> int:
    operator = getattr(node, "op", node) if isinstance(node, ast.expr) else node
    return _RANKS.get(type(operator), otherwise)


def reindented(lines: Sequence[str], first: int, last: int, margin: str) -> Patch:
    """Move these lines sideways together, so that the first of them has this margin."""
    old = margin_of(lines[first - 1])
    return {
        number: margin + line.removeprefix(old)
        for number, line in enumerate(lines[first - 1 : last], first)
        if line.strip() and line.startswith(old)
    }


def patched(lines: Sequence[str], patch: Patch, first: int = 1, last: int | None = None) -> str:
    """The text of these lines, or of all, with the patch in it."""
    return "\n".join(patch.get(number, line) for number, line in enumerate(lines[first - 1 : last], first))
