"""Asking the operating system what a process has used so far."""

import os
import subprocess
import sys
from pathlib import Path

from grader.sandbox.channel import Usage


def measure(pid: int) -> Usage | None:
    """None where the system will not say."""
    try:
        if sys.platform == "win32":
            from grader.sandbox.portable.windows import cpu_and_memory

            cpu, resident = cpu_and_memory(pid)
            return Usage(cpu, cpu, resident, asleep=None)
        return from_proc(pid) if sys.platform == "linux" else from_ps(pid)
    except (OSError, ValueError, IndexError, subprocess.SubprocessError):
        return None


def from_proc(pid: int) -> Usage:
    # The whole includes the time of threads that have ended.
    whole, main = _stat(f"/proc/{pid}"), _stat(f"/proc/{pid}/task/{pid}")
    states = [whole[0]]
    if int(whole[17]) > 1:
        for thread in Path(f"/proc/{pid}/task").iterdir():
            try:
                states.append(_stat(thread)[0])
            except (OSError, IndexError):
                continue  # it has just ended
    resident = int(whole[21]) * os.sysconf("SC_PAGE_SIZE")
    return Usage(_seconds(main), _seconds(whole), resident, asleep=not {b"R", b"D"} & set(states))


def from_ps(pid: int) -> Usage:
    command = ["/bin/ps", "-o", "state=", "-o", "time=", "-o", "rss=", "-p", str(pid)]
    answer = subprocess.run(command, capture_output=True, text=True, env={"LC_ALL": "C"}, timeout=10)
    state, clock, kilobytes = answer.stdout.split()
    cpu = sum(float(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))
    return Usage(cpu, cpu, int(kilobytes) * 1024, asleep=state[0] not in "RUD")


def _stat(folder: str | Path) -> list[bytes]:
    # The fields after the command's name, which may itself hold spaces and brackets.
    return Path(folder, "stat").read_bytes().rpartition(b")")[2].split()


def _seconds(stat: list[bytes]) -> float:
    return (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
