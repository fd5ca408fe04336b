"""Following imports outwards from the graded files, to learn what else they need and by what names."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from grader.intake.imports import STANDARD_LIBRARY, Finder, ResolvedImport, relative_base
from grader.intake.packages import Packages
from grader.intake.scan import Import
from grader.intake.scripts import Likeness, Script, name_key
from grader.model.module_names import module_name
from grader.model.submission import Outline


class ImportLink(NamedTuple):
    importer: Script
    statement: Import
    module: str
    """As the statement spells it, or its submodule in ``from package import submodule``."""
    target: Script | str
    """A script, or the name of a given module."""
    package: str | None


def skeleton_replacements(
    scripts: list[Script], homes: Mapping[str, Script], outline: Outline
) -> dict[str, Script]:
    """For each skeleton file, the script that takes its place."""
    found = {}
    for file in dict.fromkeys(wanted.file for wanted in outline.wanted):
        held = [
            homes[wanted.name] for wanted in outline.wanted if wanted.file == file and wanted.name in homes
        ]
        named = held or [script for script in scripts if script.likeness(file) >= Likeness.VARIANT]
        if named:
            found[file] = max(named, key=lambda script: (script.likeness(file), held.count(script)))
    return found


def follow_imports(
    homes: Mapping[str, Script],
    replacements: Mapping[str, Script],
    copies: Mapping[Script, str],
    packages: Packages,
    outline: Outline,
    finder: Finder,
) -> tuple[list[Script], list[ImportLink]]:
    """The scripts that can run, graded ones first, and each import of one by another."""
    graded = dict.fromkeys([*replacements.values(), *homes.values()])
    known: dict[str, Script | str] = {name_key(file[:-3]): script for file, script in replacements.items()}
    known |= {name_key(file[:-3]): file[:-3] for file in outline.given if file.endswith(".py")}

    left_out = {
        script: module_name(file) for script, file in copies.items() if "/" in file and script not in graded
    }

    def link(script: Script, statement: Import, module: str) -> ImportLink | None:
        found = finder.find(script, module)
        last = module.rpartition(".")[2]
        usual = known.get(name_key(last))
        target: Script | str | None
        if not found:
            # Course sites drop folders, so src.nim means nim. In "from game import Nim", Nim is no module.
            is_module = module == statement.module or f"{last}.py" in (*replacements, *outline.given)
            target = usual if is_module and module.partition(".")[0] not in STANDARD_LIBRARY else None
        elif found.script in left_out:
            target = left_out[found.script]
        elif _is_meant(found, statement, usual, graded, packages):
            target = found.script
        else:
            target = usual if usual and found.script.stem != "__init__" else found.script
        package = (
            relative_base(script, module) if module.startswith(".") else found.package if found else None
        )
        return ImportLink(script, statement, module, target, package) if target else None

    scripts, seen, links = list(graded), {*graded, *left_out}, []
    for script in scripts:  # The loop appends to this list.
        for statement in script.scan.imports:
            first = link(script, statement, statement.module)
            made = [first] if first else []
            # What is taken from a package can be a module too.
            if not first or (isinstance(first.target, Script) and first.target.stem == "__init__"):
                stem = statement.module if statement.module.endswith(".") else statement.module + "."
                made += filter(None, (link(script, statement, stem + name) for name, _ in statement.names))
            links += made
            for each in made:
                if isinstance(each.target, Script):
                    around = (
                        [] if each.package is None else finder.initialisers(each.target.folder, each.package)
                    )
                    scripts += [new for new in dict.fromkeys([each.target, *around]) if new not in seen]
                    seen.update([each.target, *around])
    return scripts, links


def _is_meant(
    found: ResolvedImport,
    statement: Import,
    usual: Script | str | None,
    graded: Container[Script],
    packages: Packages,
) -> bool:
    """Whether the import is of the script that was found, and not of the ``usual`` one of that name."""
    if found.package is not None and packages.place_of(found.script.folder):
        return True
    return isinstance(usual, Script) and (found.script in graded or _needs(statement, found.script, usual))


def _needs(statement: Import, script: Script, replacement: Script) -> bool:
    """Whether the import needs a name that ``script`` defines and its replacement does not."""
    names = {name for name, _ in statement.names if name != "*"}
    if not names:
        return not script.defined <= replacement.defined
    return not names & script.defined <= replacement.defined
