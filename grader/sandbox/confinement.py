"""How much confinement to ask for, the protections that it can give, and which sandbox gives them."""

from collections.abc import Collection, Mapping
from enum import Enum

from grader.errors import UsageError
from grader.sandbox import wasm

#: Each protection, with what it promises. ``Confinement.REQUIRED`` asks for all four.
PROTECTIONS = {
    "limits": "time, memory, prints and scratch space are limited",
    "filesystem": "only Python, its packages and a scratch folder can be opened",
    "network": "no address can be reached, not even on this machine",
    "processes": "other processes are out of reach, and new ones are bounded",
}

#: What root gets in place of "filesystem" on a kernel without Landlock.
PRIVATE_FILES = "private-files"


class Confinement(str, Enum):
    AUTO = "auto"  # the Linux sandbox if it protects files and the network, or else WebAssembly
    REQUIRED = "required"  # the same, but every protection must hold
    WASM = "wasm"
    OFF = "off"  # limits only
    PLAIN = "plain"  # limits only, in a fresh interpreter for each child

    @property
    def is_unconfined(self) -> bool:
        return self in (Confinement.OFF, Confinement.PLAIN)


class CannotConfine(UsageError):
    """Neither sandbox can be had."""


def takes_wasm(confinement: Confinement, held: Collection[str] = (), why: Mapping[str, str] = {}) -> bool:
    """``held`` are the Linux sandbox's protections here, and ``why`` says why others are missing.

    Raises CannotConfine.
    """
    needed = PROTECTIONS if confinement is Confinement.REQUIRED else ("filesystem", "network")
    lacking = [name for name in needed if name not in held]
    if confinement.is_unconfined or (confinement is not Confinement.WASM and not lacking):
        return False
    if wasm.is_installed():
        return True
    if confinement is Confinement.AUTO and PRIVATE_FILES in held and "network" in held:
        return False
    if confinement is Confinement.WASM:
        raise CannotConfine(f"the WebAssembly sandbox is not installed. Install it with: {wasm.INSTALL}")
    reasons = "; ".join(f"{name}: {why[name]}" for name in lacking if name in why)
    linux = f" The Linux sandbox lacks protections ({reasons})." if reasons else ""
    raise CannotConfine(
        f"student code cannot be confined here, so none is run.{linux} "
        f"Install the WebAssembly sandbox with: {wasm.INSTALL}\n"
        "Or pass --confinement off, which lets the code do all that you can."
    )
