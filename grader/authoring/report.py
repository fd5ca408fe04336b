"""What ``verify`` found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """One thing that a sound rubric does."""

    summary: str
    faults: tuple[str, ...] = ()
    """One line for each way in which it does not hold."""
    warnings: tuple[str, ...] = ()
    """The same, where that does not make the rubric unsound."""
    details: tuple[str, ...] = ()
    """Lines of figures that go with the summary."""


@dataclass(frozen=True)
class Survivor:
    """A mutant that passes every check and is not listed as equivalent."""

    diff: str
    entry: str
    """The lines that would list it in ``equivalent.toml``, with the reason left blank."""


@dataclass(frozen=True)
class Report:
    assignment: str
    claims: tuple[Claim, ...]
    survivors: tuple[Survivor, ...] = ()
    equivalent_file: str = ""
    """Where the survivors' entries would go."""

    @property
    def faults(self) -> tuple[str, ...]:
        return tuple(fault for claim in self.claims for fault in claim.faults)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(warning for claim in self.claims for warning in claim.warnings)

    @property
    def ok(self) -> bool:
        return not self.faults
