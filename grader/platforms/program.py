"""The grader as it travels in a bundle: ``grader.pyz``, which needs nothing installed."""

from grader.selfcheck.archive import runnable_zip

_OWN = (
    "platforms/__init__.py",
    "platforms/platform.py",
    "platforms/job.py",
    "selfcheck/archive.py",
)
_FOR_PLATFORM = {
    "gradescope": (
        "results/__init__.py",
        "results/lateness.py",
        "results/adjustments.py",
        "results/decisions.py",
        "results/ruling.py",
        "sites/__init__.py",
        "sites/gradebooks/__init__.py",
        "sites/gradebooks/people.py",
        "sites/gradebooks/roster.py",
        "sites/gradebooks/spreadsheet.py",
    ),
}
# They give the sandbox Landlock and seccomp. Both are pure Python, so any system can pack them.
_LIBRARIES = ("py_landlock", "pyseccomp")

# Valid even in Python 2.7, so that an old Python prints the message and not a SyntaxError.
_MAIN = """\
import os
import sys

if sys.version_info < (3, {minor}):
    sys.stderr.write("grader: needs Python 3.{minor} or later, and this is %d.%d.\\n" % sys.version_info[:2])
    sys.exit(3)

from grader.platforms.job import main

sys.exit(main({platform!r}, os.path.dirname(__file__), sys.argv[1]))
"""


def program(platform: str, python: str = "3.10") -> bytes:
    """It refuses to grade on a version older than ``python``, where right work could fail."""
    own = (*_OWN, f"platforms/{platform}.py", f"reports/{platform}.py", *_FOR_PLATFORM.get(platform, ()))
    main = _MAIN.format(platform=platform, minor=python.removeprefix("3.")).encode()
    return runnable_zip({"__main__.py": main}, own, _LIBRARIES)
