"""Looking inside what is built."""

import ast
import io
import sys
import zipfile
from functools import cache
from random import Random

from grader.assignment.rubric import load_rubric
from grader.selfcheck.build import handout

# Each is used only where it can be imported.
OPTIONAL = {"pytest", "_pytest", "pytest_timeout", "py_landlock", "pyseccomp"}
# The self-check and the bundles always take the usual Python.
FOR_WASM = {"grader.sandbox.wasm.client", "grader.grading.trial_run"}


@cache
def handout_of(assignment):
    """Its files. Those of tic-tac-toe take seconds to build."""
    return handout(load_rubric(assignment))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def all_text(files):
    """Of the files and of every zip among them."""
    return "\n".join(
        all_text(unzipped(data)) if name.endswith((".pyz", ".zip")) else data.decode()
        for name, data in files.items()
    )


@cache
def imported_by(source):
    wanted = set()
    for node in ast.walk(ast.parse(source, feature_version=(3, 10))):
        if isinstance(node, ast.Import):
            wanted.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            wanted.add(node.module)
    return frozenset(wanted)


def unmet_imports(files):
    """The modules that these import, and that are neither among them nor Python's own."""
    held = {name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in files}
    wanted = set()
    for name in files:
        # The package's own names are imported when first used, which no bundle does.
        is_ours = name.startswith("grader/") and name != "grader/__init__.py"
        if is_ours:
            wanted |= imported_by(files[name])
    return {
        name
        for name in wanted - held - FOR_WASM
        if name.partition(".")[0] not in {*sys.stdlib_module_names, *OPTIONAL}
    }


def drawn_with(seed):
    return str(Random(f"{seed}:drawn").randrange(10**11, 10**12))
