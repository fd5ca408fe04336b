"""Waiting for Windows, which will not remove or rename what another process has open."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress

_TRIES, _PAUSE = 100 if sys.platform == "win32" else 0, 0.05


def patiently(change: Callable[..., object], *paths: object) -> None:
    """A virus scanner opens each new file for a moment."""
    for _ in range(_TRIES):
        with suppress(OSError):
            change(*paths)
            return
        time.sleep(_PAUSE)
    change(*paths)
