"""Making the scratch folder and the builtins behave as a student's own machine and notebook do."""

import binascii
import builtins
import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.model.messages import Load
from grader.runner.signals import InputCalled

_IN_DISPLAY = (
    *("display", "clear_output", "update_display", "display_html", "display_markdown", "Audio", "Code"),
    *("HTML", "IFrame", "Image", "Javascript", "JSON", "Latex", "Markdown", "Math", "SVG", "Video"),
)


def furnish(request: Load) -> None:
    _write_files(request)
    if request["data"]:
        _link_other_spellings(request["data"], "\n".join(source["text"] for source in request["sources"]))
    _furnish_builtins()
    if any("IPython" in source["text"] for source in request["sources"]):
        _furnish_ipython()
    vars(os).update(chmod=_harmless_here(os.chmod), utime=_harmless_here(os.utime))


def _write_files(request: Load) -> None:
    contents = {path: binascii.a2b_base64(data) for path, data in request["data"].items()}
    contents.update({s["path"]: s["text"].encode("utf-8", "replace") for s in request["sources"]})
    for path, content in contents.items():
        # Modules are imported from the request, so a name that this file system refuses loses little.
        with suppress(OSError, ValueError):
            if "/" in path:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)


def _link_other_spellings(paths: Iterable[str], code: str) -> None:
    """Windows and macOS ignore a path's letter case, and Windows takes backslashes too."""
    written = set(re.findall(r"""(?<=['"/\\])[^'"/\\\n]+(?=['"/\\])""", code))
    written.update(re.findall(r"""(?<=['"])[^'"/\n]+(?=['"])""", code))
    spellings: dict[str, list[str]] = {}
    for each in written:
        spelling = each.replace("\\\\", "\\")
        spellings.setdefault(spelling.replace("\\", "/").removeprefix("./").lower(), []).append(spelling)
    for path in paths:
        parts = path.split("/")
        for depth, part in enumerate(parts):
            for target in {part, "/".join(parts[depth:])}:
                for spelling in spellings.get(target.lower(), ()):
                    with suppress(OSError, ValueError):  # the right spelling is there already
                        os.symlink(target, os.path.join(*parts[:depth], spelling))


def _harmless_here(change: Callable[..., None]) -> Callable[..., None]:
    """The sandbox refuses to set any file's mode or dates, which ``shelve`` and ``shutil`` do in passing."""
    scratch = os.getcwd() + os.sep

    def lenient(path: Any, *args: Any, **keywords: Any) -> None:
        try:
            change(path, *args, **keywords)
        except PermissionError:
            if isinstance(path, int) or not os.path.realpath(os.fsdecode(path)).startswith(scratch):
                raise
            os.stat(path)  # a missing file is still an error

    return lenient


class _Shell:
    """What ``get_ipython()`` gives: anything can be asked of it, and nothing happens."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **keywords: None


class _Shown(_Shell):
    """What ``HTML(...)``, ``display(...)`` and the rest of ``IPython.display`` give. Nobody is looking."""

    def __init__(self, *args: object, **keywords: object) -> None:
        pass


def _furnish_ipython() -> None:
    """The same whether or not IPython is installed, so that a score does not depend on that."""
    package, core, display = map(ModuleType, ("IPython", "IPython.core", "IPython.display"))
    vars(display).update(dict.fromkeys(_IN_DISPLAY, _Shown))
    vars(core).update(__path__=[], display=display)
    vars(package).update(__path__=[], __spec__=ModuleSpec("IPython", None), display=display, core=core)
    # Libraries such as matplotlib look at these, to learn whether they run in a notebook.
    vars(package).update(get_ipython=lambda: None, version_info=(9, 0, 0, ""))
    sys.modules.update({each.__name__: each for each in (package, core, display)})
    sys.modules["IPython.core.display"] = display


def _furnish_builtins() -> None:
    def no_keyboard(prompt: object = "") -> str:
        raise InputCalled

    def leave(status: object = None) -> None:
        raise SystemExit(status)

    def nothing(*args: object, **keywords: object) -> None:
        pass

    sys.dont_write_bytecode = True
    sys.argv = ["submission"]
    vars(builtins).update(input=no_keyboard, exit=leave, quit=leave, breakpoint=nothing, help=nothing)
    vars(builtins).update(display=nothing, get_ipython=_Shell)
