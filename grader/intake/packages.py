"""Telling which of a student's folders stand for the handout's packages.

A package may come inside any folders, under another name, as the loose contents of a zip, or with all its
folders dropped by a course site. The graded files show where it is.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from grader.intake.imports import outwards, parent
from grader.intake.scripts import Likeness, Script, folder_key, name_key
from grader.model.submission import Outline, checksum


class Packages:
    """A folder ends with a slash, unless it is the outermost, which is empty."""

    def __init__(self, replacements: Mapping[str, Script]) -> None:
        self._meant: dict[str, list[str]] = defaultdict(list)
        """For each folder of the student's, the handout's folders whose files it has, likeliest first."""
        for file, script in sorted(replacements.items(), key=lambda pair: _order(*pair)):
            theirs, ours = script.folder, parent(file + "/")
            if script.is_initialiser and folder_key(theirs) == name_key(file[len(ours) : -3]):
                theirs = parent(theirs)  # they made a package of that module
            self._meant[theirs].append(ours)
            while parent(ours) and folder_key(theirs) == folder_key(ours):
                theirs, ours = parent(theirs), parent(ours)
                self._meant[theirs].append(ours)

    def place_of(self, folder: str) -> str:
        """Where a folder of the student's lies in the handout's packages. Empty if it is in none."""
        around = next((each for each in outwards(folder) if each in self._meant), None)
        if around is None or not self._meant[around][0]:
            return ""
        return self._meant[around][0] + folder[len(around) :]

    @property
    def roots(self) -> set[str]:
        """The folders that the student's code was run from: those that hold a package, or its src."""
        holders = {parent(theirs) for theirs, ours in self._meant.items() if ours[0].count("/") == 1}
        return {parent(folder) if folder_key(folder) == "src" else folder for folder in holders}

    def files_in_place(self, scripts: Iterable[Script], outline: Outline) -> dict[str, Script]:
        """The scripts that lie where the skeleton has a file, by that file."""
        found = {}
        for script in scripts:
            place = self.place_of(script.folder)
            # Once folders have been dropped, nothing tells one __init__.py from another.
            is_unclear = script.is_initialiser and len(set(self._meant.get(script.folder, ()))) > 1
            if place and place + script.name in outline.skeleton and not is_unclear:
                found[place + script.name] = script
        return found


def _order(file: str, script: Script) -> tuple[bool, int]:
    return script.likeness(file) < Likeness.IN_PLACE, file.count("/")


def copies_of_given(scripts: Iterable[Script], outline: Outline) -> dict[Script, str]:
    """The scripts that are copies of given files, each with its file."""
    packages = {folder_key(parent(file + "/")) for file in outline.skeleton if "/" in file}

    def is_copy(script: Script, given: str) -> bool:
        if not script.is_copy_of(given):
            return False
        # In or beside a package, a name alone is too little: a util.py may be the student's own.
        is_rival = any("/" in file and script.likeness(file) >= Likeness.SAME for file in outline.skeleton)
        if "/" not in given and not is_rival and folder_key(script.folder) not in packages:
            return True
        is_same = not script.is_initialiser and checksum(script.text) == outline.checksums.get(given)
        return is_same or script.likeness(given) is Likeness.IN_PLACE

    return {script: given for script in scripts for given in outline.given if is_copy(script, given)}
