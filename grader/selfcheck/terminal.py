"""Colour and width for the student's terminal."""

import io
import os
import sys

from grader.reports.text import Paint

_CODES = {"good": "32", "bad": "1;31", "warn": "33", "strong": "1", "faint": "2"}
_WIDEST = 100


def accept_any_text() -> None:
    """A Windows code page lacks most characters, and a student's code may print any."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def painter() -> Paint:
    is_wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if is_wanted and _shows_colour():
        return lambda text, style: f"\x1b[{_CODES[style]}m{text}\x1b[0m"
    return lambda text, style: text


def width() -> int:
    try:
        return min(_WIDEST, os.get_terminal_size(sys.stdout.fileno()).columns or _WIDEST)
    except (OSError, ValueError):
        return _WIDEST


def _shows_colour() -> bool:
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # A console prints the codes as text until it is told to obey them.
        console, mode = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno())), ctypes.c_ulong()
        system = ctypes.windll.kernel32
        is_console = system.GetConsoleMode(console, ctypes.byref(mode))
        return bool(is_console and system.SetConsoleMode(console, mode.value | 4))
    return True
