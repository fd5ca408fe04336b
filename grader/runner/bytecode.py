"""The assignment's own code as text for a request. The judge compiles it once for all its children."""

import ast
import binascii
import marshal
from functools import lru_cache
from types import CodeType

from grader.runner.counting import bound, compile_counted

_COUNTED = "counted:"


@lru_cache(maxsize=256)
def pack(text: str, name: str, is_counted: bool = False) -> str:
    """Code that ``is_counted`` runs on the counted clock."""
    path = f"<{name}>"
    if is_counted:
        return _COUNTED + _as_text(compile_counted(ast.parse(text, path), path))
    return _as_text(compile(text, path, "exec", dont_inherit=True))


@lru_cache(maxsize=256)
def unpack(packed: str) -> CodeType:
    """Only for the child, which runs the same Python. The judge never takes code from a message."""
    code: CodeType = marshal.loads(binascii.a2b_base64(packed.removeprefix(_COUNTED)))
    return bound(code) if packed.startswith(_COUNTED) else code


def _as_text(code: CodeType) -> str:
    return binascii.b2a_base64(marshal.dumps(code)).decode()
