"""A supply of limited, confined children, one at a time."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from grader.errors import GraderError
from grader.sandbox.channel import Channel
from grader.sandbox.clock import Clock
from grader.sandbox.confinement import PROTECTIONS, Confinement, takes_wasm
from grader.sandbox.process import Process


class _ChildSupply(Protocol):
    def prepare(self, private: Sequence[Path]) -> tuple[list[str], dict[str, str]]: ...
    def child(self, memory_mb: int) -> Channel: ...
    def close(self) -> object: ...


class Sandbox:
    """Each child calls ``entry`` with its requests and answers, and cannot read the ``private`` paths.

    Making one does not wait for it to be ready. Any thread may use it, but only one at a time.

    CannotConfine is raised, at the latest by ``start``, unless the confinement that was asked for can be had.
    With ``always_native``, AUTO takes the usual Python, with whatever protections the system has.
    """

    def __init__(
        self,
        confinement: Confinement = Confinement.AUTO,
        private: Sequence[Path] = (),
        entry: str = "grader.grading.child:serve",
        clock: Clock | None = None,
        always_native: bool = False,
    ) -> None:
        self.clock = clock or Clock()
        """Deadlines for its children are readings of this."""
        self._confinement = Confinement(confinement)
        self._always_native = always_native and self._confinement is Confinement.AUTO
        # On Linux, the choice waits until the fork server has found out what the kernel offers.
        is_clear = sys.platform != "linux" or self._confinement is Confinement.WASM
        self._is_wasm = is_clear and not self._always_native and takes_wasm(self._confinement)
        self._entry = entry
        self._private: list[Path] = []
        self._offered: tuple[list[str], dict[str, str]] | None = None
        self._held: tuple[str, ...] | None = None
        self._missing: dict[str, str] = {}
        self._process: Process | None = None
        self._companions: dict[tuple[str, int], Sandbox] = {}
        self._closed = False
        self.keep_private(private)
        self._source = self._open()

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def keep_private(self, paths: Iterable[Path]) -> None:
        """Add private paths. That is possible until the first child or the protections are asked for."""
        if self._offered:
            raise GraderError("a private path was named after the sandbox had been set up")
        self._private += (Path(path).absolute() for path in paths)

    def use_entry(self, entry: str) -> None:
        """From now on the children call this entry. Its imports are paid for once, and not in each child."""
        if entry != self._entry and not self._closed:
            self.end_child()
            self._source.close()
            self._entry = entry
            self._source = self._open()
            if self._held is not None and set(self._held) - set(self._source.prepare(self._private)[0]):
                self._source.close()
                raise GraderError("the sandbox restarted with fewer protections")

    @property
    def protections(self) -> tuple[str, ...]:
        """Those that hold."""
        return self._prepare()

    @property
    def is_wasm(self) -> bool:
        self._prepare()
        return self._is_wasm

    @property
    def missing(self) -> Mapping[str, str]:
        """Each protection that does not hold, and why."""
        self._prepare()
        return dict(self._missing)

    def companion(self, entry: str, number: int = 0) -> "Sandbox":
        """Another sandbox like this one, for a child that must run at the same time.

        There is one for each entry and number. They close with this.
        """
        if (entry, number) not in self._companions:
            confinement = Confinement.WASM if self._is_wasm else self._confinement
            companion = Sandbox(confinement, self._private, entry, self.clock, self._always_native)
            self._companions[entry, number] = companion
        return self._companions[entry, number]

    def start(self, memory_mb: int) -> Process:
        """A fresh child in an empty scratch folder. The one before it is closed."""
        if self._closed:
            raise GraderError("the sandbox was used after it was closed")
        promised = self.protections
        self.end_child()
        try:
            self._process = Process(self._source.child(memory_mb), memory_mb, self.clock)
        except GraderError:
            self._source.close()
            self._source = self._open()
            if lost := set(promised) - set(self._source.prepare(self._private)[0]):
                self._source.close()
                raise GraderError(f"the sandbox restarted without: {', '.join(sorted(lost))}") from None
            self._process = Process(self._source.child(memory_mb), memory_mb, self.clock)
        return self._process

    def end_child(self) -> None:
        if self._process:
            self._process.close()

    def close(self) -> None:
        """When this returns, no process and no file of the sandbox's is left."""
        self._closed = True
        try:
            self.end_child()
            for companion in self._companions.values():
                companion.close()
        finally:
            self._source.close()

    def _open(self) -> _ChildSupply:
        if self._is_wasm:
            from grader.sandbox.wasm.client import WasmHost

            return WasmHost(self._entry)
        if sys.platform == "linux" and self._confinement is not Confinement.PLAIN:
            from grader.sandbox.linux.client import ForkServer

            return ForkServer(self._entry, confine=self._confinement is not Confinement.OFF)
        from grader.sandbox.portable.spawner import Spawner

        return Spawner(self._entry)

    def _prepare(self) -> tuple[str, ...]:
        if self._held is None:
            self._offered = self._offered or self._source.prepare(self._private)
            held, reasons = self._offered
            if not self._is_wasm and not self._always_native and takes_wasm(self._confinement, held, reasons):
                self._source.close()
                self._is_wasm, self._offered = True, None
                self._source = self._open()
                return self._prepare()
            chosen = self._confinement.is_unconfined
            otherwise = f"confinement is set to {self._confinement.value}" if chosen else "it needs Linux"
            self._missing = {name: otherwise for name in PROTECTIONS if name not in held} | reasons
            self._held = tuple(held)
        return self._held


def uses_wasm(confinement: Confinement) -> bool:
    """Whether a sandbox would, found out without building a snapshot. Raises CannotConfine."""
    if sys.platform != "linux" or confinement not in (Confinement.AUTO, Confinement.REQUIRED):
        return takes_wasm(confinement)
    with Sandbox(entry="builtins:print", always_native=True) as probe:  # an entry with nothing to import
        return takes_wasm(confinement, probe.protections, probe.missing)
