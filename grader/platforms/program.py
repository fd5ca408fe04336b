"""The grader as it travels in a bundle: ``grader.pyz``, which needs nothing installed."""

from importlib.util import find_spec

from grader.selfcheck.archive import runnable_zip

_OWN = (
    "platforms/__init__.py",
    "platforms/platform.py",
    "platforms/job.py",
    "reports/totals.py",
    "selfcheck/archive.py",
)
_FOR_PLATFORM = {
    "gradescope": (
        "results/__init__.py",
        "results/lateness.py",
        "results/adjustments.py",
        "results/decisions.py",
        "results/ruling.py",
        "gradebooks/__init__.py",
        "gradebooks/people.py",
        "gradebooks/roster.py",
        "gradebooks/spreadsheet.py",
    ),
}
# Packed if they are installed, which they are on Linux. They give the sandbox Landlock and seccomp.
_LIBRARIES = ("py_landlock", "pyseccomp")

# Valid even in Python 2.7, so that an old Python prints the message and not a SyntaxError.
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
    main = _MAIN.format(platform=platform).encode()
    return runnable_zip({"__main__.py": main}, own, filter(find_spec, _LIBRARIES))


def missing_libraries() -> list[str]:
    """By the names that pip knows."""
    return [library.replace("_", "-") for library in _LIBRARIES if not find_spec(library)]
