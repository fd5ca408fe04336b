"""Giving every script and data file a safe path, such that the student's own imports keep working."""

import keyword
import re
from collections.abc import Iterable, Mapping
from itertools import chain, count

from grader.intake.follow_imports import ImportLink
from grader.intake.imports import STANDARD_LIBRARY, outwards, parent
from grader.intake.limits import MAX_DATA_BYTES
from grader.intake.packages import Packages
from grader.intake.scripts import Likeness, Script
from grader.model.module_names import absolute_name, module_name, packages_around
from grader.model.submission import Outline

_NOT_IN_NAME = re.compile(r"\W+")
# Some system refuses each of these in a file's name, or Python would import the file.
_UNWRITABLE = re.compile(
    r'[<>:"|?*]|[. ](?:/|\Z)|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|\Z)|\.(?:py[cdo]?|so|pth)(?:/|\Z)',
    re.IGNORECASE,
)
_MAX_PATH_BYTES = 200
_MAX_ALIASES = 500
_NAMELESS_PACKAGE = "submission"


class Placement:
    """The path of each file in the sandbox. A folder is kept only if it is a package of the handout, or an
    import treats it as one."""

    def __init__(
        self,
        used: list[Script],
        links: list[ImportLink],
        replacements: Mapping[str, Script],
        packages: Packages,
        outline: Outline,
    ):
        self._links, self._replacements, self._handed_out = links, replacements, packages
        self._given = {module_name(each) for file in outline.given for each in (file, *packages_around(file))}
        self._packages = {link.package for link in links if link.package is not None}
        self._roots = {script.folder for script in used} | {parent(folder) for folder in self._packages}
        self._roots |= packages.roots
        self._taken = {file.lower() for file in outline.given if "/" in file}
        self._folders: set[str] = set()
        self.paths: dict[Script, str] = {}
        self.clashes: list[Script] = []
        """Scripts that are imported by a name which a different script has."""

        imported = {link.target for link in links if link.module.rpartition(".")[2] == _stem(link.target)}
        files = {script: [file for file in replacements if replacements[file] is script] for script in used}
        for script in used:
            self._folders.update(outwards(self._folder(script.folder).lower()))
        for script in used:
            for file in sorted(files[script], key=script.likeness, reverse=True)[:1]:
                if (
                    "/" in file
                    and script.is_initialiser == file.endswith("/__init__.py")
                    and self._claim(file)
                ):
                    self.paths[script] = file
        # Students may hand in only what they changed, which leaves out a package's __init__.py.
        unasked = outline.skeleton.keys() - replacements.keys() - {wanted.file for wanted in outline.wanted}
        self.supplied = [file for file in sorted(unasked) if "/" in file and self._claim(file)]
        """The files of the skeleton to use in place of those that are missing."""
        # When names clash, a file that already has the name, or is imported by it, keeps it.
        first = [script for script in used if script.name in files[script]]
        first += [script for script in used if script in imported and not files[script]]
        for script in dict.fromkeys([*first, *used]):
            if script in self.paths:
                continue
            likeliest = sorted(files[script], key=script.likeness, reverse=True)
            names = [module_name(file) for file in likeliest if "/" not in file]
            own = _identifier(script.stem)
            if own == "__init__" and self._folder(script.folder):
                names = []
            if own in STANDARD_LIBRARY and script not in imported:
                own += "_"
            self._place(script, chain(names, [own], (f"{own}_{number}" for number in count(2))))

    def add_unused(self, scripts: Iterable[Script]) -> None:
        """Place scripts that nothing imports, if their names are free. Code may still load them by name."""
        for script in scripts:
            is_replaced = any(script.likeness(file) >= Likeness.VARIANT for file in self._replacements)
            if not is_replaced and script.stem not in STANDARD_LIBRARY:
                self._place(script, [_identifier(script.stem)])

    def module(self, target: Script | str) -> str:
        return target if isinstance(target, str) else module_name(self.paths[target])

    def aliases(self) -> dict[str, str]:
        wishes = [
            (absolute_name(link.module, self.paths[link.importer]), link.target) for link in self._links
        ]
        wishes += [(module_name(file), script) for file, script in self._replacements.items()]
        wishes += [
            (script.stem, script)
            for file, script in self._replacements.items()
            if "/" not in file and script.stem.isidentifier()
        ]
        real: dict[str, Script | str] = {self.module(script): script for script in self.paths}
        packages = {
            folder[:-1].replace("/", ".")
            for path in self.paths.values()
            for folder in outwards(parent(path + "/"))
        }
        aliases: dict[str, str] = {}
        for place, (name, target) in enumerate(wishes):
            if name in real:
                other = real[name]
                if (
                    place < len(self._links)
                    and _is_different(target, other)
                    and other not in self._replacements.values()
                ):
                    self.clashes += [target] if isinstance(target, Script) else []
                continue
            is_reserved = (
                name in packages or name in self._given or name.partition(".")[0] in STANDARD_LIBRARY
            )
            if not is_reserved and len(aliases) < _MAX_ALIASES and _is_module_name(name):
                real[name] = target
                aliases[name] = self.module(target)
        return aliases

    def missing_packages(self, aliases: Mapping[str, str]) -> list[str]:
        """The ``__init__.py`` files to add, so that an alias such as ``src.nim`` has a package to be in."""
        folders = {folder for name in aliases for folder in outwards(parent(name.replace(".", "/") + "/"))}
        return [
            f"{folder}__init__.py"
            for folder in sorted(folders)
            if folder[:-1].replace("/", ".") not in (*aliases, *self._given)
            and folder.lower() not in self._folders
            and self._claim(f"{folder}__init__.py")
        ]

    def place_data(self, files: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
        """The data by its new paths, and the files for which there is no room or no safe name."""
        data, refused, room = {}, [], MAX_DATA_BYTES
        for path in sorted(files, key=lambda path: (len(files[path]), path)):
            folder = parent(path + "/")
            place = self._folder(folder, for_data=True) + path[len(folder) :]
            if len(files[path]) <= room and not _UNWRITABLE.search(place) and self._claim(place):
                data[place] = files[path]
                room -= len(files[path])
            else:
                refused.append(path)
        return dict(sorted(data.items())), sorted(refused)

    def _place(self, script: Script, names: Iterable[str]) -> None:
        folder = self._folder(script.folder)
        for name in names:
            if not folder and (name in self._given or name == "__init__"):
                continue
            # A module would hide a package of its name.
            if f"{folder}{name}/".lower() not in self._folders and self._claim(f"{folder}{name}.py"):
                self.paths[script] = f"{folder}{name}.py"
                return

    def _claim(self, path: str) -> bool:
        """Take a path, unless it clashes with another on a disk that ignores letter case."""
        key = path.lower()
        folders = list(outwards(parent(key + "/")))
        if key in self._taken or key + "/" in self._folders or len(path.encode()) > _MAX_PATH_BYTES:
            return False
        if any(folder[:-1] in self._taken for folder in folders):
            return False
        self._taken.add(key)
        self._folders.update(folders)
        return True

    def _folder(self, folder: str, for_data: bool = False) -> str:
        around = list(outwards(folder))
        package = next((each for each in reversed(around) if each in self._packages), None)
        if place := self._handed_out.place_of(folder):
            top, _, rest = place.partition("/")
            top += "/"
        elif package is None:
            rest = folder[len(next((each for each in around if each in self._roots), "")) :]
            top = ""
        else:
            rest = folder[len(package) :]
            top = self._unreserved(_identifier(package[len(parent(package)) : -1] or _NAMELESS_PACKAGE) + "/")
        if for_data:
            return top + rest
        path = top + "".join(f"{_identifier(part)}/" for part in rest.split("/")[:-1])
        path = path if top else self._unreserved(path)
        return path if len(path.encode()) <= _MAX_PATH_BYTES // 2 else ""

    def _unreserved(self, folder: str) -> str:
        """A package must not hide a given module, or one of the standard library."""
        top, _, rest = folder.partition("/")
        return f"{top}_/{rest}" if top in STANDARD_LIBRARY or top in self._given else folder


def _stem(target: Script | str) -> str:
    return target if isinstance(target, str) else target.stem


def _is_different(one: Script | str, other: Script | str) -> bool:
    return isinstance(one, Script) and isinstance(other, Script) and one.text != other.text


def _is_module_name(name: str) -> bool:
    return len(name.encode()) <= _MAX_PATH_BYTES // 2 and all(part.isidentifier() for part in name.split("."))


def _identifier(name: str) -> str:
    name = _NOT_IN_NAME.sub("_", name.encode()[:80].decode("utf-8", "ignore"))
    if name.isidentifier() and not keyword.iskeyword(name) and not _UNWRITABLE.search(name):
        return name
    return "_" + _NOT_IN_NAME.sub("_", name.encode("ascii", "replace").decode())
