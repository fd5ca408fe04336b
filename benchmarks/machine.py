"""Describing the machine that the figures come from."""

import os
import platform
import re
from pathlib import Path

import grader


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (
        f"{model[1] if model else 'An unnamed processor'} ({platform.machine()}), "
        f"{len(os.sched_getaffinity(0))} usable cores, {memory / 2**30:.0f} GiB, Linux {platform.release()}, "
        f"Python {platform.python_version()}, game-grader {grader.__version__}. "
        f"The load average at the start was {os.getloadavg()[0]:.2f}."
    )
