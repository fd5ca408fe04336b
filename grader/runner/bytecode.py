"""The assignment's own code as text for a request. The judge compiles it once for all its children."""

import ast
import binascii
import io
import marshal
import sys
from functools import lru_cache
from types import CodeType

from grader.runner.counting import bound, compile_counted, runnable

_OUR_PYTHON = f"{sys.platform} {sys.hexversion}"


@lru_cache(maxsize=256)
def pack(text: str, name: str, is_counted: bool = False) -> str:
    """Code that ``is_counted`` runs on the counted clock. The source goes along, for another Python."""
    path = f"<{name}>"
    tree = ast.parse(text, path)
    code = compile_counted(tree, path) if is_counted else compile(tree, path, "exec", dont_inherit=True)
    return "\0".join((_OUR_PYTHON, "counted" * is_counted, _as_text(code), path, _without_comments(text)))


@lru_cache(maxsize=256)
def unpack(packed: str) -> CodeType:
    """Only for the child. The judge never takes code from a message."""
    python, is_counted, compiled, path, text = packed.split("\0")
    if python != _OUR_PYTHON:
        return runnable(text, path, bool(is_counted))
    code: CodeType = marshal.loads(binascii.a2b_base64(compiled))
    return bound(code) if is_counted else code


def _without_comments(text: str) -> str:
    """A comment could give away an answer."""
    if "#" not in text:
        return text
    import tokenize

    lines = io.StringIO(text, newline=None).readlines()
    for token in tokenize.generate_tokens(iter(lines[:]).__next__):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column] + "\n"
    return "".join(lines)


def _as_text(code: CodeType) -> str:
    return binascii.b2a_base64(marshal.dumps(code)).decode()
