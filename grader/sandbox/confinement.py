"""How much confinement to ask for, and the protections that it can give."""

from enum import Enum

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
    AUTO = "auto"  # all that the machine offers
    REQUIRED = "required"  # refuse to run unless every protection holds
    OFF = "off"  # limits only
    PLAIN = "plain"  # limits only, in a fresh interpreter: what macOS and Windows always use
