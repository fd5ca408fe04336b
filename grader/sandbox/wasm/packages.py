"""Copying installed packages to where an instance can read them.

An instance can only be given whole folders, and site-packages may hold the grader with its solutions.
"""

import shutil
from collections.abc import Collection, Iterator, Sequence
from importlib.machinery import PathFinder
from pathlib import Path

_COMPILED = (".so", ".pyd")


def files_of(
    name: str, folders: Sequence[str] | None = None, private: Collection[Path] = ()
) -> dict[Path, Path]:
    """Each file of a top-level package, by its path within site-packages. Private ones are left out.

    A private folder does not hide the packages inside it, as a checkout does not its virtual environment.
    """
    spec = PathFinder.find_spec(name, folders) if name.isidentifier() and name.lower() != "grader" else None
    if spec is None:
        return {}
    files = {}
    for root in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
        home = root.parent.resolve()
        for file in _walk(root):
            real = file.resolve()
            holders = {real, *real.parents}
            if home in holders:
                holders -= {home, *home.parents}
            if holders.isdisjoint(private):
                files[file.relative_to(root.parent)] = file
    return files


def is_compiled(files: Collection[Path]) -> bool:
    return any(file.suffix in _COMPILED for file in files)


def copy(files: dict[Path, Path], folder: Path) -> None:
    for place, file in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / place)


def _walk(root: Path) -> Iterator[Path]:
    return (path for path in (root, *root.rglob("*")) if path.suffix != ".pyc" and path.is_file())
