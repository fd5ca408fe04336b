"""The shipped files that the tests have validated, by digest, so that loading them need not do it again.

Importing a schema validator takes longer than grading does. A file that differs from its line in
``vetted.txt``, or has none, is validated like any other. After editing a shipped assignment, run
``python -m grader.assignment.vetted``, which validates everything and writes the list again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import blake2b
from pathlib import Path

from grader.assignment.shipped import ROOT, shipped_names

LIST = Path(__file__).with_name("vetted.txt")


def is_vetted(path: Path, text: str) -> bool:
    return _line(path, text) in _lines()


def vet() -> str:
    """Load every shipped assignment with nothing taken on trust, and give the list as it should be."""
    from grader.assignment.documents import read_text
    from grader.assignment.load import compile_plan
    from grader.assignment.rubric import load_rubric
    from grader.assignment.sources import every, gather

    paths = set(LIST.parent.glob("*.schema.json"))
    with _nothing_vetted():
        for rubric in map(load_rubric, shipped_names()):
            compile_plan(rubric)
            paths |= {document.path for document in rubric.documents}
            paths |= {*gather(rubric).modules.values(), *every(rubric.references, "mistakes.toml")}
    return "".join(sorted(_line(path, read_text(path)) + "\n" for path in paths))


def _line(path: Path, text: str) -> str:
    digest = blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()
    return f"{path.parent.name}/{path.name} {digest}" if path.is_relative_to(ROOT) else ""


@cache
def _lines() -> set[str]:
    return set(filter(None, LIST.read_text(encoding="utf-8").splitlines())) if LIST.exists() else set()


@contextmanager
def _nothing_vetted() -> Iterator[None]:
    _lines().clear()
    try:
        yield
    finally:
        _lines.cache_clear()


if __name__ == "__main__":
    # The loader consults the imported module, which is not this one.
    from grader.assignment import vetted

    LIST.write_text(vetted.vet(), encoding="utf-8", newline="\n")
