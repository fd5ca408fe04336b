"""Starting instances of a snapshot. This is all that knows wasmtime's interface, with ``engine.py``.

wasmtime's Python package has no wrapper yet for a callback at an epoch, or for the modules inside a
component. Those go through its bindings to the C interface, which is why its version is pinned.
"""

import ctypes
import signal
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import wasmtime
from wasmtime import _bindings, _ffi, component

from grader.sandbox.wasm.engine import make_engine

_PAGE = 1 << 16
_MOST_MEMORY = (4 << 30) - _PAGE
_FAR_OFF = 1 << 40  # epochs
_SIGABRT = 6  # in an instance, on every system
_, _EpochCallback, _, _Finalizer = _bindings._wasmtime_store_epoch_deadline_callback.argtypes
_PrintCallback = _bindings._wasi_config_set_stdout_custom.argtypes[1]
_NO_FINALIZER = _Finalizer()


class Ended(Exception):
    """Raised by a function of the host's, to end the instance that called it."""


class Host(Protocol):
    """What an instance calls. ``child.wit`` describes all but the last three."""

    def read(self) -> str: ...
    def answer(self, data: bytes) -> None: ...
    def sleep(self, seconds: float) -> float: ...
    def processor_time(self) -> float: ...
    def set_timer(self, number: int, seconds: float, interval: float) -> None: ...
    def timer_left(self, number: int) -> float: ...
    def lend(self, name: str) -> bool: ...
    def leave(self, status: int) -> None: ...
    def date(self) -> float: ...
    def print(self, data: bytes) -> None: ...

    def on_epoch(self) -> None:
        """Called soon after ``next_epoch``, in the middle of whatever the instance is computing."""


class Machine:
    """It runs one instance at a time. Only ``next_epoch`` may be called from another thread."""

    def __init__(self, code: Path, folders: Mapping[str, tuple[Path, bool]]) -> None:
        """``folders`` are by their paths in an instance, each with whether it may be changed."""
        self._engine = make_engine()
        self._component = component.Component.deserialize_file(self._engine, str(code))
        self._folders = folders
        self._host: Host
        self._store: Any = None
        self._printing = threading.Lock()
        self._native_index, self._serial = 0, 1
        self._on_print = _PrintCallback(self._print_callback)
        self._on_epoch = _EpochCallback(self._epoch_callback)
        self._on_answer = _ffi.wasmtime_component_func_callback_t(self._answer_callback)
        self._linker = component.Linker(self._engine)
        self._linker.add_wasip2()  # with no address allowed, since none is asked for
        self._linker.allow_shadowing = True
        with self._linker.root() as root:
            for name in ("read", "sleep", "processor-time", "set-timer", "timer-left", "lend", "leave"):
                root.add_func(name, self._calling(name.replace("-", "_")))
            imports = self._component.type.imports(self._engine)
            with root.add_instance(next(name for name in imports if "/wall-clock@" in name)) as clock:
                clock.add_func("now", lambda store: _datetime(self._host.date()))
                clock.add_func("resolution", lambda store: _datetime(1e-6))
            # Answers are too many for the wrapper, which looks up the types on each call.
            _ffi.wasmtime_component_linker_instance_add_func(
                root.ptr(), ctypes.create_string_buffer(b"answer"), 6, self._on_answer, None, _NO_FINALIZER
            )

    def run(self, host: Host, entry: str, source: str, memory_mb: int) -> int:
        """Run a fresh instance to its end. Gives the signal that a native Python would have died of, or 0."""
        self._host = host
        with wasmtime.Store(self._engine) as self._store:
            instance = self._instantiate(memory_mb)
            run = instance.get_func(self._store, "run")
            assert run
            try:
                run(self._store, entry, source)
            except (Ended, wasmtime.ExitTrap):
                pass
            except wasmtime.WasmtimeError as trap:
                cause = str(trap).rpartition("Caused by")[2]
                if "wasm trap" in cause:
                    return signal.SIGABRT if "unreachable" in cause else signal.SIGSEGV
            finally:
                with self._printing:
                    self._serial += 1
        return 0

    def next_epoch(self) -> None:
        self._engine.increment_epoch()

    def memory_taken(self) -> int:
        """Bytes, on top of the snapshot's."""
        return int(self._pages(self._store)) * _PAGE - self._own_bytes

    def deliver(self, number: int) -> None:
        """Run the instance's handler for a signal. If it has none, that ends it."""
        self._store.set_epoch_deadline(_FAR_OFF)
        try:
            self._deliver(self._store, number)
        except (wasmtime.Trap, wasmtime.WasmtimeError):
            raise Ended from None
        self._store.set_epoch_deadline(1)

    def dump_stack(self) -> None:
        """Make the instance print its stack. It is of no use afterwards."""
        with suppress(Ended):
            self.deliver(_SIGABRT)

    def _instantiate(self, memory_mb: int) -> component.Instance:
        store, wasi = self._store, wasmtime.WasiConfig()
        _ffi.wasi_config_set_stdout_custom(wasi.ptr(), self._on_print, self._serial, _NO_FINALIZER)
        _ffi.wasi_config_set_stderr_custom(wasi.ptr(), self._on_print, self._serial, _NO_FINALIZER)
        for place, (folder, is_writable) in self._folders.items():
            wasi.preopen_dir(str(folder), place, is_writable)
        store.set_wasi(wasi)
        store.set_epoch_deadline(_FAR_OFF)
        instance = self._linker.instantiate(store, self._component)
        native = self._native_library(instance._instance.store_id)
        self._deliver: Any = native["deliver_signal"]
        self._pages: Any = native["memory_pages"]
        self._own_bytes = int(self._pages(store)) * _PAGE
        store.set_limits(memory_size=min(self._own_bytes + (memory_mb << 20), _MOST_MEMORY))
        _ffi.wasmtime_store_epoch_deadline_callback(store.ptr(), self._on_epoch, None, _NO_FINALIZER)
        store.set_epoch_deadline(1)
        return instance

    def _native_library(self, store_id: int) -> Any:
        """The exports of ``native.wat``. A store numbers the modules that it has started, from 0."""
        while True:
            module = wasmtime.Instance._from_raw(_ffi.wasmtime_instance_t(store_id, self._native_index))
            if "deliver_signal" in (exports := module.exports(self._store)):
                return exports
            self._native_index += 1

    def _calling(self, method: str) -> Callable[..., Any]:
        return lambda store, *arguments: getattr(self._host, method)(*arguments)

    def _answer_callback(self, data: Any, context: Any, types: Any, arguments: Any, *results: Any) -> int:
        text = arguments[0].of.string
        self._host.answer(ctypes.string_at(text.data, text.size).decode().encode("latin-1", "replace"))
        return 0

    def _print_callback(self, serial: int, data: Any, size: int) -> int:
        """wasmtime calls this from a thread of its own, perhaps after the instance that printed has gone."""
        with self._printing:
            if serial == self._serial:
                self._host.print(ctypes.string_at(data, size))
        return size

    def _epoch_callback(self, context: Any, data: Any, next_deadline: Any, kind: Any) -> int:
        try:
            self._store.set_epoch_deadline(_FAR_OFF)
            self._host.on_epoch()
        except Ended:
            return ctypes.cast(wasmtime.WasmtimeError("ended")._consume(), ctypes.c_void_p).value or 0
        next_deadline[0] = 1
        return 0


def _datetime(seconds: float) -> component.Record:
    """As WASI writes a date."""
    record = component.Record()
    vars(record).update(seconds=int(seconds), nanoseconds=int(seconds % 1 * 1e9))
    return record
