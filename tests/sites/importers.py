"""What each site's importer makes of a zip of feedback, by the rules in its source or its documents."""

import re
import zipfile


def _entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def canvas(path, attachments):
    """By user: the name under which they get a file, and the file. ``attachments`` has (user, id): name."""
    found = {}
    for name, data in _entries(path).items():
        parts = name.split("_")
        user, attachment = [part for part in parts if part.isdigit()][:2]
        assert "/" not in name and not parts[-1].startswith("link") and user not in found
        found[user] = (attachments[user, attachment], data)
    return found


def moodle(path, before_4_1=False):
    """By participant or team: the file's name and contents."""
    found = {}
    for name, data in _entries(path).items():
        folder, file = name.split("/")
        _, number, kind, plugin, *rest = folder.split("_")
        assert (kind, plugin, rest) == ("assignsubmission", "file", [""] * before_4_1)
        found[number] = (file, data)
    return found


def brightspace(path):
    """By the user's and the assignment's numbers."""
    return {re.fullmatch(r"(\d+-\d+) - [^/]+/[^/]+", name)[1]: data for name, data in _entries(path).items()}
