"""What a section of the benchmark finds."""

from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Timing:
    what: str
    size: int
    cores: int
    runs: tuple[float, ...]
    """The wall time of the whole batch, in seconds, each time that it was run."""

    @property
    def whole(self) -> float:
        return median(self.runs)

    @property
    def each(self) -> float:
        return self.whole / self.size


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    figure: str
    target: str = ""
    met: bool | None = None


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def faster(work: str, ours: float, other: float, at_least: float | None = None) -> Row:
    ratio = other / ours
    target = ("", None) if at_least is None else (f"at least {at_least:g}", ratio >= at_least)
    return Row(work, _beside(ours, other), f"{ratio:.2f} times as fast", *target)


def share(work: str, ours: float, other: float, at_most: float | None = None) -> Row:
    ratio = ours / other
    target = ("", None) if at_most is None else (f"at most {at_most:.3g}", ratio <= at_most)
    return Row(work, _beside(ours, other), f"{ratio:.3g} times the time", *target)


def _beside(ours: float, other: float) -> str:
    return f"{duration(ours)} against {duration(other)}"
