"""What a question holds only to explain a wrong answer. It is packed, so a plan loads no slower for it."""

import json
import zlib
from binascii import a2b_base64, b2a_base64
from typing import Any


def packed(data: Any) -> str:
    """JSON data, which may hold dataclasses."""
    return b2a_base64(zlib.compress(json.dumps(data, default=vars).encode()), newline=False).decode()


def unpacked(text: str) -> Any:
    return json.loads(zlib.decompress(a2b_base64(text)))
