"""Running a piece of student code in a sandbox, and finding what a run has left behind."""

import contextlib
import json
import time
from pathlib import Path

ENTRY = "tests.sandbox.entries:run_code"
CHECKOUT = Path(__file__).parents[2]


def ask(process, code, cpu=20, wall=60, output=8 << 20):
    process.allow(cpu, wall, output)
    process.send(json.dumps(code).encode())
    return json.loads(process.receive())


def run(sandbox, code, memory_mb=512, **limits):
    return ask(sandbox.start(memory_mb), code, **limits)


def _stat(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def alive(pid):
    with contextlib.suppress(OSError):
        return _stat(pid)[0] != "Z"
    return False


def descendants(ancestor):
    parents = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            parents[int(folder.name)] = int(_stat(folder.name)[1])
    family = [ancestor]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return family[1:]


def cpu_ticks(pid):
    with contextlib.suppress(OSError, IndexError):
        return int(_stat(pid)[11])
    return 0


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return result
