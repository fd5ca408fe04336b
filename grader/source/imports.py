"""What the names that a module imports stand for."""

import ast
from collections.abc import Iterable, Iterator

from grader.source.statements import DEFINITIONS


def imported_paths(statements: Iterable[ast.AST], package: str = "") -> Iterator[tuple[str, str]]:
    """Each global that an import sets, and its dotted path: ``("roll", "random.randint")``.

    A star import gives ``("*", "random")``. ``package`` is where a relative import starts.
    """
    for node in statements:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            start = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, [start, node.module]))
            for alias in node.names:
                yield alias.asname or alias.name, module if alias.name == "*" else f"{module}.{alias.name}"
        elif not isinstance(node, (*DEFINITIONS, ast.expr)):
            yield from imported_paths(ast.iter_child_nodes(node), package)
