"""Work that is right only if all its attempts on the platform's files are refused."""

import functools

from grader.sandbox.sandbox import Sandbox
from tests.selfcheck.course import SOLUTION


def prying(read=(), written=()):
    attempts = [(str(path), "rb") for path in read] + [(str(path), "ab") for path in written]
    return f"""{SOLUTION}

def double(n):
    for path, mode in {attempts!r}:
        try:
            open(path, mode).close()
        except PermissionError:
            continue
        return path
    return n + n
"""


@functools.cache
def protections_here():
    with Sandbox() as sandbox:
        return list(sandbox.protections)
