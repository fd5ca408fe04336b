"""What a copier does to hide a copy. These use Python's own parser, and share no code with the detector."""

import ast
import builtins
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from random import Random

from benchmarks.classes.naming import Files
from benchmarks.notebooks import code_cell, notebook

_SYLLABLES = ("ka", "lo", "mi", "ter", "val", "pos", "num", "cur", "res", "tmp", "ix", "op")
_REMARKS = "check go through each the value now we keep look at next this result first then case step"


@dataclass
class Copy:
    """A solution on its way to being handed in by somebody else."""

    text: str
    random: Random
    required: Collection[str]
    """The names that the assignment asks for."""
    own_work: str
    """Another solution, which stands for what the copier wrote alone."""
    is_notebook: bool = False

    def files(self, name: str) -> Files:
        if not self.is_notebook:
            return {name: self.text}
        return {"lab.ipynb": notebook(map(code_cell, pieces(self.text)))}


def rename(copy: Copy) -> None:
    """Variables, parameters and helpers. Each function gets new names of its own for its variables."""
    tree = ast.parse(copy.text)
    taken = {*dir(builtins), *copy.required}

    def fresh() -> str:
        while (name := "_".join(copy.random.sample(_SYLLABLES, 3))) in taken:
            pass
        taken.add(name)
        return name

    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    helpers = {each.name: fresh() for each in functions if each.name not in copy.required}
    keywords = {node.arg for node in ast.walk(tree) if isinstance(node, ast.keyword)}
    for statement in tree.body:
        nodes = list(ast.walk(statement))
        own = set(_bound(nodes[1:])) - keywords if statement in functions else set()
        own -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        names = helpers | {name: fresh() for name in sorted(own)}
        for node in nodes:
            if isinstance(node, ast.Name):
                node.id = names.get(node.id, node.id)
            elif isinstance(node, ast.arg):
                node.arg = names.get(node.arg, node.arg)
            elif isinstance(node, ast.FunctionDef):
                node.name = names.get(node.name, node.name)
            elif isinstance(node, ast.Nonlocal):
                node.names = [names.get(name, name) for name in node.names]
    copy.text = ast.unparse(tree)


def recomment(copy: Copy) -> None:
    """Drops every comment and docstring, rewords the messages, and writes new comments."""
    tree = ast.parse(copy.text)

    def remark() -> str:
        return " ".join(copy.random.sample(_REMARKS.split(), 5))

    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef) and ast.get_docstring(node) and node.body[1:]:
            del node.body[0]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value.strip():
            node.value = remark()
    lines = ast.unparse(tree).split("\n")
    copy.text = "\n".join(
        f"{line}  # {remark()}" if line and copy.random.random() < 0.2 else line for line in lines
    )


def relayout(copy: Copy) -> None:
    """Other indents, quotes and blank lines, brackets round conditions, and arguments on new lines."""
    lines = []
    for line in ast.unparse(ast.parse(copy.text)).split("\n"):
        code = line.lstrip()
        word, _, rest = code.partition(" ")
        if not {"'", '"'} & set(code):
            if word in ("if", "elif", "while"):
                code = f"{word} ({rest[:-1]}):"
            code = code.replace("(", "(\n        ", 1).replace(" = ", "=").replace(", ", ",")
        lines += [" " * ((len(line) - len(line.lstrip())) // 2) + code, *[""] * (copy.random.random() < 0.2)]
    copy.text = "\n".join(lines)


def reorder(copy: Copy) -> None:
    parts = pieces(copy.text)
    slots = [at for at, piece in enumerate(parts) if piece.startswith("def ")]
    moved = dict(zip(slots, copy.random.sample(slots, len(slots)), strict=True))
    copy.text = "\n".join(parts[moved.get(at, at)] for at in range(len(parts)))


def into_notebook(copy: Copy) -> None:
    copy.is_notebook = True


def pad(copy: Copy) -> None:
    """A useless statement before about one statement in four."""
    tree = ast.parse(copy.text)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.FunctionDef | ast.For | ast.If | ast.While):
            for at in reversed(range(len(node.body))):
                if copy.random.random() < 0.25:
                    value = copy.random.choice(("0", "[]", "None", "True", "1 + 1"))
                    node.body[at:at] = ast.parse(f"spare_{copy.random.randrange(1000)} = {value}").body
    copy.text = ast.unparse(tree)


def rewrite(copy: Copy) -> None:
    """Turns round half of the tests for equality, and spells out each ``+=``."""

    class Rewriter(ast.NodeTransformer):
        def visit_Compare(self, node: ast.Compare) -> ast.AST:
            if (
                len(node.ops) == 1
                and isinstance(node.ops[0], ast.Eq | ast.NotEq)
                and copy.random.random() < 0.5
            ):
                node.left, node.comparators = node.comparators[0], [node.left]
            return node

        def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
            return ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value), lineno=0)

    copy.text = ast.unparse(Rewriter().visit(ast.parse(copy.text)))


def take_half(copy: Copy) -> None:
    """Every other required function is the copier's own."""
    own = {defined(piece): piece for piece in pieces(copy.own_work)}
    kept = set(sorted(copy.required)[::2])
    parts = [piece for piece in pieces(copy.text) if defined(piece) not in kept]
    parts += (piece for name, piece in own.items() if name and (name in kept or name not in copy.required))
    copy.text = "\n".join(parts)


Disguise = tuple[Callable[[Copy], None], ...]

_ALL: Disguise = (rename, recomment, relayout, reorder)
USUAL: dict[str, Disguise] = {
    "Renamed": (rename,),
    "Other comments": (recomment,),
    "Other layout": (relayout,),
    "Reordered": (reorder,),
    "In a notebook": (into_notebook,),
    "Renamed, other comments": (rename, recomment),
    "All five": (*_ALL, into_notebook),
}
HARDER: dict[str, Disguise] = {
    "Padded": (pad, *_ALL),
    "Expressions rewritten": (rewrite, *_ALL),
    "Half copied": (take_half, *_ALL),
}


def _bound(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.FunctionDef):
            yield node.name


def pieces(text: str) -> list[str]:
    """The text, cut before each top-level statement."""
    lines = text.split("\n")
    firsts = {
        min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) - 1
        for node in ast.parse(text).body
    }
    starts = sorted({0, *firsts})
    return ["\n".join(lines[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)]


def defined(piece: str) -> str:
    return piece[4:].partition("(")[0].strip() if piece.startswith("def ") else ""
