"""Making student code do the same on every run, although it uses chance or its objects' addresses."""

import os
import random
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

_EPOCH = 1 << 32
_entropy = random.Random()
_shared = vars(random)["_inst"]  # the one behind the module's own functions
_seed_as_told = random.Random.seed
_epochs = count(_EPOCH, _EPOCH)
_next_serial = count()
# Each object is kept, so that no other gets its address and with it its serial number.
_serials: dict[int, tuple[int, object]] = {}
_numbered_classes: set[int] = set()


def install() -> None:
    """Draw whatever would come from the system's entropy from a seeded generator."""
    random.Random.seed = _seed  # type: ignore[method-assign]
    vars(random).update(seed=_shared.seed, _urandom=_entropy.randbytes)
    vars(os).update(urandom=_entropy.randbytes)


def restart(seed: int = 0) -> None:
    """Before each check or game, so that nothing depends on how much ran before it."""
    global _next_serial
    _next_serial = count(next(_epochs))
    _seed_as_told(_entropy, seed + 1)
    _seed_as_told(_shared, seed)
    seed_numpy: Callable[[int], None] | None = getattr(sys.modules.get("numpy.random"), "seed", None)
    if seed_numpy:
        seed_numpy(seed % _EPOCH)


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    """``seed(time.time())`` asks for chance, as ``seed()`` does."""
    now = time.time()
    is_now = type(a) in (int, float) and any((now - 60) * s < a < (now + 60) * s for s in (1, 1e3, 1e6, 1e9))
    _seed_as_told(self, _entropy.getrandbits(64) if a is None or is_now else a, version)


def number_instances(kind: Any) -> None:
    """Let serial numbers stand for the addresses of a class's objects, which decide the order of a set.

    The class must have no objects yet.
    """
    _numbered_classes.add(id(kind))
    # A base class's serial hash must not hide a real one that comes later in the order of bases.
    hashes = (vars(base).get("__hash__", serial_hash) for base in kind.__mro__)
    meant = next(each for each in hashes if each is not serial_hash)
    with suppress(Exception):  # a metaclass may forbid it
        if meant is object.__hash__ or kind.__hash__ is serial_hash:
            kind.__hash__ = serial_hash if meant is object.__hash__ else meant


def forget_instances() -> None:
    """Once the classes that were numbered have gone."""
    _serials.clear()
    _numbered_classes.clear()


def serial_hash(thing: object) -> int:
    # Scrambled, since a real set does not keep the order in which it was filled.
    return hash((_serial(thing) % _EPOCH,))


def serial_id(thing: object) -> int:
    """``id()``, as the student's modules see it."""
    return _serial(thing) if id(type(thing)) in _numbered_classes else id(thing)


def _serial(thing: object) -> int:
    known = _serials.get(id(thing)) or _serials.setdefault(id(thing), (next(_next_serial), thing))
    return known[0]
