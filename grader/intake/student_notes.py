"""What intake tells the student and the marker, in few and short sentences."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from grader.intake.choose_definitions import ChosenDefinitions
from grader.intake.names import listed, quoted
from grader.intake.scan import How
from grader.intake.scripts import Script, name_key
from grader.intake.sort_files import SortedFiles, UnreadFile
from grader.model.module_names import is_script
from grader.model.submission import Outline, checksum

_MOST_FILES = 3


def nothing_readable(contents: SortedFiles, copies: Sequence[Script], outline: Outline) -> str:
    causes = [f"{quoted(file.path)} {file.why}" for file in sorted(contents.unread, key=_likeliest_first)]
    causes += [f"{quoted(script.origin)} came with the handout" for script in copies]
    causes += [
        f"{quoted(path)} {'is not Python' if data else 'is empty'}" for path, data in contents.data.items()
    ]
    files = listed(wanted.file for wanted in outline.wanted) or "your Python files"
    if not causes:
        return f"The submission is empty. Hand in {files}."
    return f"There is no Python code to grade: {_joined(causes)}. Hand in {files}."


def what_was_graded(
    choice: ChosenDefinitions, replacements: Mapping[str, Script], outline: Outline
) -> list[str]:
    files: dict[str, list[str]] = defaultdict(list)
    for file, script in replacements.items():
        files[script.origin].append(file)
    notes = [
        f"Graded {quoted(origin)} as {listed(names)}."
        for origin, names in files.items()
        if [name.rpartition("/")[2] for name in names] != [origin.rpartition("/")[2]]
    ]
    strays: dict[str, list[str]] = defaultdict(list)
    for wanted in outline.wanted:
        home = choice.homes.get(wanted.name)
        if home and home.origin != replacements[wanted.file].origin:
            strays[home.origin].append(wanted.name)
    return notes + [f"Took {listed(names)} from {quoted(origin)}." for origin, names in strays.items()]


def edits_ignored(copies: Mapping[Script, str], outline: Outline) -> list[str]:
    edited = [
        quoted(script.origin)
        for script, given in copies.items()
        if given in outline.checksums and checksum(script.text) != outline.checksums[given]
    ]
    if not edited:
        return []
    return [f"Changes to a given file have no effect, since the grader uses its own copy: {listed(edited)}."]


def not_used(scripts: Sequence[Script], data: Sequence[str]) -> list[str]:
    # Nobody expects tests to be graded, and the handout has a file of them.
    expected = ("test_", "conftest.", "__init__.")
    origins = [script.origin for script in scripts if not script.name.startswith(expected)]
    notes = []
    if origins:
        notes.append(f"Not run, since no graded code imports it: {listed(map(quoted, origins))}.")
    if data:
        notes.append(f"Left out for its size or its name: {listed(map(quoted, data))}.")
    return notes


def not_found(choice: ChosenDefinitions, scripts: Sequence[Script], outline: Outline) -> list[str]:
    if outline.wanted and not choice.homes:
        names = listed((wanted.name for wanted in outline.wanted), 8)
        origins = listed(quoted(script.origin) for script in scripts)
        return [f"Found none of the names that the assignment asks for ({names}) in {origins}."]
    # The work may be there under a name that is nearly right.
    missing = {
        name_key(wanted.name): wanted for wanted in outline.wanted if wanted.name not in choice.written
    }
    near = {
        wanted.name: f"{quoted(script.origin)} defines {quoted(name)}, but the name must be {wanted.name}."
        for script in (scripts if missing else ())
        for name, bindings in script.scan.bindings.items()
        if bindings[-1].how is How.DEFINED
        and (wanted := missing.get(name.lower().replace("_", "")))
        and name not in (wanted.name, *wanted.spellings)
        and not any(name == other.name or name in other.spellings for other in outline.wanted)
    }
    # Nothing but its name says which program a file is.
    unplaced = [quoted(each.origin) for each in scripts if each not in choice.considered and not each.aside]
    programs = [
        each.name for each in outline.wanted if is_script(each.name) and each.name not in choice.homes
    ]
    if programs and unplaced:
        return [
            *near.values(),
            f"Found no {listed(programs)}. It may be {listed(unplaced)} under another name.",
        ]
    return list(near.values())


def clashes(scripts: Sequence[Script]) -> list[str]:
    if not scripts:
        return []
    origins = listed(quoted(script.origin) for script in scripts)
    return [f"A different file is imported under the same name as {origins}, and was used in its place."]


def is_suspect(file: UnreadFile, is_complete: bool) -> bool:
    """Whether the score may be wrong because this file was not read."""
    if not file.may_hold_work or file.is_empty:
        return False
    return not is_complete or file.is_too_large


def not_read(files: Sequence[UnreadFile]) -> list[str]:
    causes = [f"{quoted(file.path)} {file.why}" for file in sorted(files, key=_likeliest_first)]
    return [f"Not read: {_joined(causes)}."] if causes else []


def _likeliest_first(file: UnreadFile) -> bool:
    return not file.may_hold_work


def _joined(causes: list[str]) -> str:
    more = len(causes) - _MOST_FILES
    return "; ".join(causes if more <= 1 else [*causes[:_MOST_FILES], f"and {more} more files"])
