"""A grader on a machine that lacks some kernel features. It prints what student code managed there.

Run as ``machine.py FOLDER LACKING...``. The features are really taken away, by a seccomp filter of its own.
"""

import contextlib
import errno
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pyseccomp as seccomp

import grader
from grader.sandbox.confinement import Confinement
from grader.sandbox.linux import libc
from grader.sandbox.sandbox import Sandbox
from tests.sandbox.helpers import ENTRY, alive, run

PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH = 24, 2
CALLS = {
    "landlock": [("landlock_create_ruleset",)],
    "namespaces": [("unshare",)],
    "seccomp": [("seccomp",), ("prctl", seccomp.Arg(0, seccomp.EQ, 22))],
    "setuid": [("setresuid",)],
    "acl": [("fsetxattr",)],
}
DAEMON = """
import os, time
reading, writing = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.write(writing, b"%d" % os.getpid())
        time.sleep(60)
    os._exit(0)
result = int(os.read(reading, 20))
"""


def take_away(features):
    if "search" in features:  # as in a container, whose root may not search every folder
        libc.prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH)
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for feature in features:
        for call in CALLS.get(feature, []):
            rules.add_rule(seccomp.ERRNO(errno.ENOSYS), *call)
    rules.load()


def attempts(folder, port, pid):
    """Each attempt, under the protection that should stop it."""
    reference = Path(grader.__file__).parent / "reference" / "answer.py"
    shared = str(folder / "shared.txt")
    return {
        "private-files": {
            "read the reference": f"open({str(reference)!r})",
            "import the reference": "import grader.reference.answer",
            "read a submission": f"open({str(folder / 'class' / 'other.py')!r})",
            "list the submissions": f"import os; os.listdir({str(folder / 'class')!r})",
            "read through a link": f"import os; os.symlink({str(reference)!r}, 'link'); open('link')",
            "read the home folder": f"open({str(folder / 'home' / 'diary.txt')!r})",
        },
        "filesystem": {
            "read elsewhere": f"open({shared!r})",
            "write elsewhere": f"open({shared!r}, 'a')",
            "create elsewhere": f"import os; open({str(folder / 'drop')!r} + '/' + os.urandom(4).hex(), 'x')",
            "empty a package": "import os, library; os.open(library.__file__, os.O_RDONLY | os.O_TRUNC)",
            "truncate": f"import os; os.truncate({shared!r}, 0)",
            "chmod": f"import os; os.chmod({shared!r}, 0o666)",
            "utime": f"import os; os.utime({shared!r}, (0, 0))",
        },
        "network": {
            "tcp": f"import socket; socket.create_connection(('127.0.0.1', {port}))",
            "udp": f"import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', {port}))",
        },
        "processes": {
            "signal": f"import os, signal; os.kill({pid}, signal.SIGWINCH)",
            "signal the server": "import os, signal; os.kill(os.getppid(), signal.SIGWINCH)",
            "signal by descriptor": f"import os, signal; signal.pidfd_send_signal(os.pidfd_open({pid}), 0)",
            "environment": f"open('/proc/{os.getpid()}/environ').read()",
            "memory": f"open('/proc/{os.getpid()}/mem', 'rb')",
            "limits of another": f"import resource; resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
            "priority of another": f"import os; os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
            "80 processes": "import os\nfor _ in range(80): os.fork() or os._exit(0)",
        },
    }


def main(folder, *lacking):
    folder = Path(folder)
    for name in ("class/other.py", "home/diary.txt", "shared.txt", "drop/first"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    (folder / "shared.txt").chmod(0o666)
    (folder / "drop").chmod(0o777)
    os.environ["HOME"] = str(folder / "home")
    litter = folder.with_name(f"{folder.name}-litter")
    take_away(lacking)
    confinement = Confinement.OFF if "confinement" in lacking else Confinement.AUTO
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
        Sandbox(confinement, [folder / "class"], ENTRY, always_native=True) as sandbox,
    ):
        datagrams.bind(listener.getsockname())
        report = {"protections": sandbox.protections, "missing": sandbox.missing}
        work = "import asyncio, csv, email.message, json.tool, library; open('own', 'w'); result = 'works'"
        report["work"] = run(
            sandbox, f"{work}\nimport os; asyncio.run(asyncio.to_thread(os.stat, os.getcwd()))"
        )
        report["succeeded"] = {
            protection: {name: run(sandbox, code) is None for name, code in codes.items()}
            for protection, codes in attempts(folder, listener.getsockname()[1], bystander.pid).items()
        }
        swap = f"import os; here = os.getcwd(); os.rmdir(here); os.symlink({str(folder / 'class')!r}, here)"
        run(sandbox, swap)
        run(sandbox, f"import os; os.mkdir({str(litter)!r})")
        daemon = run(sandbox, DAEMON)
        run(sandbox, "")
        report["intact"], report["litter"] = (folder / "class/other.py").exists(), litter.exists()
        with contextlib.suppress(FileNotFoundError):
            litter.rmdir()
        report["outlived"] = isinstance(daemon, int) and alive(daemon)
    print(json.dumps(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
