"""The interface of a platform's module: the parts that it is given, and its description of the platform."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from grader.model.plan import Plan

PROGRAM_FILE = "grader.pyz"
#: A folder with the rules of the course's time zone, since a platform's image may have none.
ZONES = "zoneinfo"
#: A job needs this much beyond the plan's ``total_seconds``, to start, name mistakes and report.
SPARE_SECONDS = 40
#: For an assignment whose checks are pytest tests. A bundle does not carry these packages.
INSTALL_PYTEST = "python3 -m pip install pytest pytest-timeout --upgrade"


@dataclass(frozen=True)
class BundleParts:
    """What a bundle is put together from."""

    plan: Plan
    program: Mapping[str, bytes]
    """The grader and its frozen plan. ``python3 grader.pyz FOLDER`` calls the platform's ``run``."""
    handout: Mapping[str, bytes]
    python: str
    """The version that will grade, such as "3.12"."""


@dataclass(frozen=True)
class Platform:
    title: str
    files: Callable[[BundleParts], dict[str, bytes]]
    advice: Callable[[BundleParts], list[str]]
    """What the instructor does next."""
    seconds: int
    """After this long the platform ends a job, with no result."""
    python: str
    """The version that grades there, unless the instructor names another."""
    is_public: bool = False
    """Whether students can read the bundle."""
    applies_late_policy: bool = False
    is_capped: bool = False
    """Whether it takes no score over the maximum."""
    pytest_advice: str = ""
    """How to get pytest there, where the bundle cannot install it."""
    single_file: str = ""
    """The name of the one file, for a bundle that is not a folder."""

    def seconds_for(self, plan: Plan) -> float:
        """How long a submission may take. Matches are not in ``total_seconds``, and get all the rest."""
        most = self.seconds - SPARE_SECONDS
        return most if any(check.match for check in plan.checks) else min(plan.limits.total_seconds, most)
