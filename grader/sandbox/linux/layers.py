"""The layers of confinement on Linux. Each is tried by itself, and one that fails leaves the rest."""

import contextlib
import os
import resource
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.sandbox import child_setup
from grader.sandbox.confinement import PRIVATE_FILES
from grader.sandbox.linux import acl, layer_tests, libc, namespaces, readable, user

if TYPE_CHECKING:
    from grader.sandbox.linux.landlock import Ruleset
    from grader.sandbox.linux.seccomp_filter import SeccompFilter

_USER, _BOUND, _BARRIER = "unprivileged user", "limit on processes", "barrier between processes"
_THREADS = 64
# Where the kernel counts the user's other programs against the limit too, leave them room to grow.
_SHARED_THREADS = 512


class Layers:
    """The server calls ``prepare`` once, each child calls ``enter``, and the server then calls ``tidy``."""

    def __init__(self, folder: str, undo: contextlib.ExitStack) -> None:
        self._absent: dict[str, str] = {}  # layer -> why
        self._folder = folder
        self._undo = undo
        self._root = os.geteuid() == 0
        self._library_path = os.environ.get("LD_LIBRARY_PATH", "")
        self._filter: SeccompFilter | None = None
        self._ruleset: Ruleset | None = None
        self._user: int | None = None
        self._kept = 0
        self._user_namespace = False
        self._private_closed = False
        self._enter_namespaces()
        with libc.libraries_by_name():
            self._load_libraries()

    def prepare(self, private: Sequence[str], home: str) -> None:
        """The part that needs the private paths, which arrive last."""
        private = [*private, *readable.copies_of_grader()]
        if ruleset := self._ruleset:
            with self._layer("Landlock"):
                self._ruleset = None
                read = readable.readable(private, home, self._library_path)
                needed = readable.import_folders()
                ruleset.allow(read, needed, self._folder)
                libc.try_in_fork(
                    _no_new_privileges, ruleset.enter, lambda: layer_tests.check_imports(len(needed))
                )
                self._ruleset = ruleset
        if self._root:
            self._kept = libc.capabilities() & libc.CAP_DAC_READ_SEARCH
            with self._layer(_USER):
                self._take_user(private, home)
        with self._layer(_BOUND):
            libc.try_in_fork(self._give_up_rights, layer_tests.check_process_limit)
        if not self._ruleset:
            with self._layer(_BARRIER):
                grader = os.getppid()
                libc.try_in_fork(self._give_up_rights, lambda: layer_tests.check_hidden(grader))

    def enter(self) -> None:
        child_setup.lower_limit(resource.RLIMIT_NPROC, self._most_threads())
        self._give_up_rights()
        libc.die_with_parent()  # the kernel clears this setting when the user changes
        _no_new_privileges()
        if self._ruleset:
            self._ruleset.enter()
        if self._filter:
            self._filter.enter()

    def tidy(self) -> None:
        """After each child."""
        if self._user is not None and not self._ruleset:
            user.remove_leftovers(self._user)

    def report(self) -> tuple[list[str], dict[str, str]]:
        """The protections that hold beyond the limits, and why each other one does not."""
        landlock, seccomp, own_user = bool(self._ruleset), bool(self._filter), self._user is not None
        apart = own_user or (seccomp and (landlock or self._user_namespace))
        # Each way in which a protection can fail, with the layers that would have prevented it.
        gaps = (
            ("filesystem", not landlock, ["Landlock"]),
            # Landlock leaves chmod, utime and sockets with paths open to the owner of the files.
            ("filesystem", not (seccomp or own_user), ["seccomp", _USER]),
            ("network", not seccomp and "namespaces" in self._absent, ["seccomp", "namespaces"]),
            # seccomp alone leaves /proc/PID/mem open.
            ("processes", not apart, [_USER, "Landlock", "namespaces"] if seccomp else [_USER, "seccomp"]),
            ("processes", _BOUND in self._absent, [_USER if _USER in self._absent else _BOUND]),
            ("processes", _BARRIER in self._absent, [_BARRIER]),
        )
        missing: dict[str, str] = {}
        for name, is_open, layers in gaps:
            if is_open:
                missing.setdefault(name, self._why(layers))
        held = [name for name in ("filesystem", "network", "processes") if name not in missing]
        if self._private_closed:
            held.append(PRIVATE_FILES)
        elif PRIVATE_FILES in self._absent:
            missing[PRIVATE_FILES] = self._absent[PRIVATE_FILES]
        return held, missing

    def _give_up_rights(self) -> None:
        if self._user is not None:
            user.become(self._user, bool(self._kept))
        libc.keep_capabilities(self._kept)

    def _why(self, layers: list[str]) -> str:
        return "; ".join(f"no {layer} ({self._absent[layer]})" for layer in layers if layer in self._absent)

    @contextlib.contextmanager
    def _layer(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the libraries have errors of their own, also on import
            self._absent[name] = libc.describe(error)

    def _enter_namespaces(self) -> None:
        with self._layer("namespaces"):
            # Root needs no user namespace, and could not become another user inside one.
            if not self._root:
                libc.try_in_fork(namespaces.enter_user)  # some systems let it begin and then refuse the maps
                namespaces.enter_user()
                self._user_namespace = True
            namespaces.leave_network()
        with self._layer("tmpfs"):
            namespaces.mount_scratch(self._folder)
            self._undo.callback(namespaces.unmount_scratch, self._folder)

    def _load_libraries(self) -> None:
        with self._layer("seccomp"):
            from grader.sandbox.linux.seccomp_filter import SeccompFilter

            compiled = SeccompFilter()
            libc.try_in_fork(_no_new_privileges, compiled.enter, layer_tests.check_files)
            self._filter = compiled
        with self._layer("Landlock"):
            from grader.sandbox.linux.landlock import Ruleset

            self._ruleset = Ruleset()

    def _take_user(self, private: Sequence[str], home: str) -> None:
        if libc.CAPS_OVER_USERS & ~libc.capabilities():
            raise OSError("this root could not stop another user, or clear up after one")
        number = user.unused_id()
        # When Landlock limits what may be read, the user can keep the capability to bypass file modes.
        kept = self._kept if self._ruleset else 0
        # A pipe or a device can be named as an input too, and is not ours to close.
        private = [] if self._ruleset else list(filter(acl.is_closable, [*private, *{home} - {"/"}]))
        closed = self._close(number, private)
        needed = readable.import_folders()
        barred = [f for f in needed if not user.open_to_all(f) or closed.intersection(readable.ancestors(f))]
        routes = user.DescriptorPaths([] if kept else barred)
        become = (
            routes.install,
            lambda: user.become(number, bool(kept)),
            lambda: libc.keep_capabilities(kept),
        )
        try:
            os.chown(self._folder, number, number)
            libc.try_in_fork(*become, lambda: layer_tests.check_imports(len(needed)), Path(self._folder).stat)
        except OSError:
            os.chown(self._folder, 0, 0)
            raise
        if not self._ruleset:
            with self._layer(PRIVATE_FILES):
                libc.try_in_fork(*become, lambda: layer_tests.check_shut_out(private))
                self._private_closed = True
        routes.install()
        self._user, self._kept = number, kept

    def _close(self, number: int, private: Sequence[str]) -> set[str]:
        closed = set()
        for path in set(private).difference(readable.ancestors(self._folder)):
            with contextlib.suppress(OSError):  # check_shut_out finds out whether this matters
                acl.close_to(number, path, self._undo)
                closed.add(path)
        return closed

    def _most_threads(self) -> int:
        # Since Linux 5.14 each user namespace has its own count.
        if self._user is not None or (self._user_namespace and _kernel() >= (5, 14)):
            return _THREADS
        try:
            everybodys = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2])
        except (OSError, ValueError, IndexError):
            everybodys = 4096
        return everybodys + _SHARED_THREADS


def _no_new_privileges() -> None:
    libc.prctl(libc.PR_SET_NO_NEW_PRIVS, 1)


def _kernel() -> tuple[int, ...]:
    return tuple(int(part) for part in os.uname().release.replace("-", ".").split(".")[:2] if part.isdigit())
