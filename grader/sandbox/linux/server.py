"""The fork server: a warm interpreter that has never held a solution or a submission.

It keeps one confined child ready, and answers the grader's short questions about it. When the grader's
end of the socket closes, for whatever reason, it kills the child and removes all that it made.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import contextlib
import fcntl
import gc
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from grader.sandbox import child_setup, scratch
from grader.sandbox.linux import libc, reaping, user, wire
from grader.sandbox.linux.layers import Layers

# The signals that end the server, and what each does in a child. The signal module's enums would cost
# every child a quarter of a millisecond.
_ENDINGS = {
    _signal.SIGTERM: _signal.SIG_DFL,
    _signal.SIGHUP: _signal.SIG_DFL,
    _signal.SIGINT: _signal.default_int_handler,
}
_PIPE_BYTES = 1 << 18


def main(entry: str, confine: str, temporary: str) -> NoReturn:
    control = _socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it came ignored, no exit status could be read
    for number in _ENDINGS:
        # Ends the loop below at its next message, and so never in the middle of a step.
        signal.signal(number, lambda *_: control.shutdown(_socket.SHUT_RDWR))
    status = 0
    try:
        with contextlib.ExitStack() as undo:
            _serve(control, entry, confine == "confine", temporary, undo)
    except (EOFError, ConnectionError):
        pass
    except Exception as error:
        print(libc.describe(error), file=sys.stderr, flush=True)
        status = 1
    os._exit(status)


def _serve(
    control: _socket.socket, entry: str, confine: bool, temporary: str, undo: contextlib.ExitStack
) -> NoReturn:
    serve = child_setup.load(entry)
    folder = _make_scratch(control, temporary, confine and os.geteuid() == 0, undo)
    with contextlib.suppress(OSError):  # gVisor lacks it
        libc.prctl(libc.PR_SET_CHILD_SUBREAPER, 1)
    layers = Layers(folder, undo) if confine else None
    os.chdir(folder)
    child_setup.prepare_interpreter(folder)
    child_setup.warm_up(entry)
    (private, home), _ = wire.receive(control)
    if layers:
        layers.prepare(private, home)
    wire.send(control, layers.report() if layers else None)
    # Once for all children, while the descriptors are what they will be there: the null device and a pipe.
    os.dup2(2, 1)
    child_setup.open_streams()
    own_bytes = child_setup.own_bytes()
    gc.freeze()  # a collection in a child would touch, and so copy, every page that it shares
    while True:
        scratch.require_room(folder)
        pid, pipes = _fork(serve, layers, own_bytes)
        try:
            wire.send(control, pid, pipes)
            for pipe in pipes:
                os.close(pipe)
            _answer_questions(control, pid, folder)
        finally:
            reaping.end_all(pid)
            if layers:
                layers.tidy()
        scratch.empty(folder)


def _make_scratch(control: _socket.socket, temporary: str, shared: bool, undo: contextlib.ExitStack) -> str:
    """``shared`` means that the children may be another user, who must be able to get to the folder."""
    barred = shared and not user.open_to_all(temporary)
    outer = Path(scratch.create("/tmp" if barred else temporary, "/tmp", "/var/tmp", temporary))
    undo.callback(scratch.remove, str(outer))
    wire.send(control, str(outer))
    if shared:
        outer.chmod(0o711)
    # The child owns only the inner folder, and so cannot swap it for a link that root would then empty.
    (outer / "scratch").mkdir(0o700)
    return str(outer / "scratch")


def _fork(serve: child_setup.EntryPoint, layers: Layers | None, own_bytes: int) -> tuple[int, list[int]]:
    """A new child, and the grader's ends of its pipes: requests, answers, prints and dump."""
    requests, answers, prints, dump = os.pipe(), os.pipe(), os.pipe(), os.pipe()
    with contextlib.suppress(OSError):
        fcntl.fcntl(answers[0], fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    with contextlib.suppress(OSError):
        os.fchmod(prints[1], 0o622)  # so that another user can open /dev/stdout
    theirs = {
        1: prints[1],
        2: prints[1],
        child_setup.REQUESTS: requests[0],
        child_setup.ANSWERS: answers[1],
        child_setup.DUMP: dump[1],
    }
    pid = os.fork()
    if pid == 0:
        _run_child(serve, layers, own_bytes, theirs)
    for descriptor in set(theirs.values()):
        os.close(descriptor)
    return pid, [requests[1], answers[0], prints[0], dump[0]]


def _run_child(
    serve: child_setup.EntryPoint, layers: Layers | None, own_bytes: int, pipes: dict[int, int]
) -> NoReturn:
    try:
        for number, descriptor in pipes.items():
            os.dup2(descriptor, number, inheritable=number <= 2)
        os.setsid()
        for number, handler in _ENDINGS.items():
            _signal.signal(number, handler)
        if layers:
            layers.enter()
        else:
            libc.die_with_parent()
        # Close all else that the server had open: its socket, the ruleset and the grader's pipe ends.
        os.closerange(3, child_setup.REQUESTS)
        child_setup.run_process(serve, own_bytes, notify=True)
    except Exception as error:
        os.write(2, libc.describe(error).encode(errors="replace"))
    finally:
        os._exit(1)


def _answer_questions(control: _socket.socket, pid: int, folder: str) -> None:
    """Answer the grader's questions about this child, until it asks for the next one."""
    while (question := wire.receive(control)[0]) != "next":
        if question == "status":
            wire.send(control, reaping.status_of(pid))
        elif question == "overflows":
            wire.send(control, scratch.overflows(folder))
        elif question == "interrupt":
            os.kill(pid, signal.SIGUSR2)
            os.kill(pid, signal.SIGCONT)
