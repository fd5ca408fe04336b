"""A folder of plain ``.py`` files for each student, as MOSS, JPlag and Dolos take them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from grader.errors import UsageError
from grader.model.result import Submitter
from grader.model.submission import Outline
from grader.results.folder_layout import safe_stems
from grader.safe_writes import save_folder
from grader.similarity.pairs import Entrant


def check_empty(folder: Path) -> None:
    """What an earlier run left there would be taken for part of the class."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"--sources {folder} is not an empty folder. Name a new one.")


def write_sources(entrants: Sequence[Entrant], outline: Outline, folder: Path) -> None:
    """The folders are named by id alone, since they may be sent to somebody else's server."""
    stems = safe_stems([Submitter(each.id, "") for each in entrants])
    files = dict(_flat("skeleton", outline.skeleton.items()))
    for each in entrants:
        own = f"{'earlier' if each.term else 'students'}/{stems[each.id]}"
        files.update(_flat(own, ((source.path, source.text) for source in each.sources)))
    save_folder(files, folder, for_staff=True)


def _flat(folder: str, texts: Iterable[tuple[str, str]]) -> Iterator[tuple[str, bytes]]:
    """MOSS takes each folder for one program, so there are none inside. Any shell can pass these names."""
    taken = set()
    for path, text in texts:
        stem = re.sub(r"[^a-z0-9]+", "_", path.lower().removesuffix(".py"))[-60:]
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        taken.add(name := next(name for name in names if name not in taken))
        yield f"{folder}/{name}.py", text.encode(errors="replace")
