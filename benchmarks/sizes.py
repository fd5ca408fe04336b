"""How much is measured."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sizes:
    ours: int = 300
    wrong: int = 150
    kalah: int = 150
    peer: int = 25
    """For a peer that starts a process for each student, so that a larger batch would gain it nothing."""
    kernel_peer: int = 15
    cold: int = 21
    medium: int = 1_000
    large: int = 10_000
    agents: tuple[int, ...] = (30, 300)
    """In each tournament."""
    runs: int = 5
    """Of each side of a comparison."""


FULL = Sizes()
QUICK = Sizes(
    ours=50, wrong=8, kalah=25, peer=5, kernel_peer=2, cold=3, medium=50, large=500, agents=(5,), runs=1
)
