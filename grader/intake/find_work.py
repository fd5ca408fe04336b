"""From the files that were handed in to the work to grade."""

from collections.abc import Mapping

from grader.errors import NotGradable
from grader.intake import student_notes
from grader.intake.choose_definitions import choose_definitions
from grader.intake.files import unpack
from grader.intake.follow_imports import ImportLink, follow_imports, skeleton_replacements
from grader.intake.imports import Finder
from grader.intake.other_assignment import is_skeleton, other_assignment
from grader.intake.packages import Packages, copies_of_given
from grader.intake.placement import Placement
from grader.intake.scripts import Script
from grader.intake.sort_files import sort_files
from grader.model.module_names import module_name
from grader.model.note import Note, NoteKind
from grader.model.submission import Files, Outline, Source, Submission


def find_work(files: Files, outline: Outline) -> Submission:
    """Raises NotGradable, with the cause, when no Python of the student's own can be read."""
    return _find(files, outline)[0]


def graded_files(files: Files, outline: Outline) -> set[str]:
    """The paths of the files whose code is run, less any that are still as they were handed out."""
    try:
        return {script.origin for script in _find(files, outline)[1] if not is_skeleton(script, outline)}
    except NotGradable:
        return set()


def _find(files: Files, outline: Outline) -> tuple[Submission, list[Script]]:
    """The submission, and those of its scripts that are run."""
    contents = sort_files(unpack(files), outline)
    copies = copies_of_given(contents.scripts, outline)
    finder = Finder(contents.scripts)
    choice = choose_definitions(contents.scripts, copies, outline, finder)
    own = [script for script in contents.scripts if script not in copies or script in choice.homes.values()]
    if not any(script.text.strip() for script in own):
        raise NotGradable(student_notes.nothing_readable(contents, list(copies), outline))

    replacements = skeleton_replacements(own, choice.homes, outline)
    packages = Packages(replacements)
    others = (script for script in own if script not in replacements.values())
    replacements = packages.files_in_place(others, outline) | replacements
    used, links = follow_imports(choice.homes, replacements, copies, packages, outline, finder)
    unused = sorted(set(own) - set(used), key=lambda script: (script.path, script.origin))
    layout = Placement(used, links, replacements, packages, outline)
    layout.add_unused(unused)
    aliases = layout.aliases()
    to_self = [
        link
        for link in links
        if link.target is link.importer and link.module == link.statement.module
        # In an __init__.py, ``from . import rules`` brings in another file.
        if not link.importer.is_initialiser
    ]
    sources = [
        Source(path, _text(script, to_self, copies), script.origin, script.cells, script.not_run)
        for script, path in layout.paths.items()
    ]
    sources += [Source(file, outline.skeleton[file], file) for file in layout.supplied]
    sources += [Source(path, "", path) for path in layout.missing_packages(aliases)]
    own_data = {
        path: data for path, data in contents.data.items() if path.rpartition("/")[2] not in outline.given
    }
    data, refused = layout.place_data(own_data)

    notes = student_notes.what_was_graded(choice, replacements, outline) + choice.notes
    notes += student_notes.edits_ignored({s: given for s, given in copies.items() if s not in own}, outline)
    accounted_for = {script.origin for script in (*used, *choice.considered)}
    # A test may import any file of the handout.
    accounted_for |= {script.origin for script, path in layout.paths.items() if path in outline.skeleton}
    notes += student_notes.not_used(
        [script for script in unused if script.origin not in accounted_for], refused
    )
    doubts = (
        choice.doubts + student_notes.not_found(choice, own, outline) + student_notes.clashes(layout.clashes)
    )
    is_complete = len(choice.written) == len(outline.wanted)
    suspect = [file for file in contents.unread if student_notes.is_suspect(file, is_complete)]
    notes += student_notes.not_read(
        [file for file in contents.unread if not student_notes.is_suspect(file, is_complete)]
    )
    homes = {name: layout.module(script) for name, script in choice.homes.items()}
    asked = [Note(NoteKind.UPLOAD, text) for text in doubts]
    asked += other_assignment(own, choice, outline, finder)
    asked += [Note(NoteKind.UPLOAD, text) for text in student_notes.not_read(suspect)]
    told = [Note(NoteKind.FILES, text) for text in notes]
    return Submission(tuple(sources), homes, aliases, data, tuple(told), tuple(asked), choice.rivals), used


def _text(script: Script, to_self: list[ImportLink], copies: Mapping[Script, str]) -> str:
    """The student's text, changed only where moving it here would otherwise break it."""
    text = script.text
    # When several files were pasted into one, their imports of each other are left over. Disable those.
    leftovers = {link.statement.line.number: link.statement for link in to_self if link.importer is script}
    if leftovers:
        rows = text.split("\n")
        for _, names, line in leftovers.values():
            row = rows[line.number - 1]
            is_whole_line = row.partition("#")[0].strip() == line.code
            if names and is_whole_line and all(there == here for there, here in names):
                rows[line.number - 1] = f"{row[: len(row) - len(row.lstrip())]}pass  # {row.lstrip()}"
        text = "\n".join(rows)
    if script in copies:
        # Work written into a copy of a given file must use the grader's classes, not that copy's.
        text += f"\nfrom {module_name(copies[script])} import *  # added for grading\n"
    return text
