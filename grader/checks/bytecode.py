"""The assignment's own code, compiled once here and not again in every child, which runs the same Python."""

import binascii
import marshal
from functools import lru_cache


@lru_cache(maxsize=256)
def bytecode(text: str, name: str, mode: str) -> str:
    return binascii.b2a_base64(marshal.dumps(compile(text, f"<{name}>", mode, dont_inherit=True))).decode()
