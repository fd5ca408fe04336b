"""Errors that come from the sandbox and not from the work, also when the student's code catches them."""

import ast
import builtins
import errno
import re
import sys

IS_32_BIT = sys.hash_info.width < 64

_NOTE = "__note_refusal__"
# These would be the same on any machine.
_OWN_FAULTS = (None, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.EBADF, errno.EINVAL, errno.ENOENT)
# Other errors that mean a refusal, by their type and a pattern in their text.
_SIGNS = {
    "URLError": "",
    "TclError": "",
    "OperationalError": "unable to open",
    "RuntimeError": "can't start new thread",
    "ModuleNotFoundError": "is a compiled package",
}
if IS_32_BIT:  # as in WebAssembly, where these limits are lower than on the student's own machine
    _SIGNS["OverflowError"] = "too large to convert to C"
    _SIGNS["ValueError"] = r"sys\.maxsize|MAX_PREC"
    _SIGNS["error"] = "'[lLnNP]' format requires"  # that of struct


def is_refusal(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno not in _OWN_FAULTS:
        return True
    sign = _SIGNS.get(type(error).__name__)
    return sign is not None and (
        not sign or any(type(arg) is str and re.search(sign, arg) for arg in error.args)
    )


class CaughtRefusals:
    """An ``except`` can turn a refusal into a wrong answer, so each handler first looks at its error."""

    def __init__(self) -> None:
        self._caught: BaseException | None = None
        vars(builtins)[_NOTE] = self._note

    def watch(self, statement: ast.stmt) -> None:
        for handler in ast.walk(statement):
            if isinstance(handler, ast.ExceptHandler):
                note = ast.Expr(ast.Call(ast.Name(_NOTE, ast.Load()), [], []))
                handler.body.insert(0, ast.fix_missing_locations(ast.copy_location(note, handler)))

    def take(self) -> BaseException | None:
        """One that was caught since the last call."""
        caught, self._caught = self._caught, None
        return caught

    def _note(self) -> None:
        if (error := sys.exc_info()[1]) and is_refusal(error):
            self._caught = error
