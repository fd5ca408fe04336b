"""The grader as it travels in a bundle: ``grader.pyz``, which needs nothing installed."""

from importlib import metadata

from grader.selfcheck.archive import ENGINE, modules, zipped

_OWN = (
    "platforms/__init__.py",
    "platforms/platform.py",
    "platforms/job.py",
    "reports/totals.py",
    "selfcheck/archive.py",
)
_FOR_PLATFORM = {
    "gradescope": (
        "batch/__init__.py",
        "batch/lateness.py",
        "batch/adjustments.py",
        "batch/overrides.py",
        "gradebooks/__init__.py",
        "gradebooks/people.py",
        "gradebooks/roster.py",
        "gradebooks/spreadsheet.py",
    ),
}
# Pure Python. They give the sandbox Landlock and seccomp.
_LIBRARIES = ("py-landlock", "pyseccomp")

# Any Python can read this, even 2.7.
_MAIN = """\
import os
import sys

if sys.version_info < (3, 10):
    sys.stderr.write("grader: needs Python 3.10 or later, and this is %d.%d.\\n" % sys.version_info[:2])
    sys.exit(3)

from grader.platforms.job import main

sys.exit(main({platform!r}, os.path.dirname(__file__), sys.argv[1]))
"""


def program(platform: str) -> bytes:
    own = (*_OWN, f"platforms/{platform}.py", f"reports/{platform}.py", *_FOR_PLATFORM.get(platform, ()))
    files = {"__main__.py": _MAIN.format(platform=platform).encode(), **modules((*ENGINE, *own))}
    for library in _LIBRARIES:
        files |= _installed(library)
    return zipped(files)


def missing_libraries() -> list[str]:
    return [library for library in _LIBRARIES if not _installed(library)]


def _installed(library: str) -> dict[str, bytes]:
    """Its modules and its licence."""
    try:
        paths = metadata.files(library) or []
    except metadata.PackageNotFoundError:
        return {}
    code = {path.as_posix(): path for path in paths if path.suffix == ".py" and ".." not in path.parts}
    licences = {f"licences/{library}/{path.name}": path for path in paths if path.name.startswith("LICEN")}
    return {name: path.read_binary() for name, path in (code | licences).items()} if code else {}
