"""wasmtime, set up alike for compiling a snapshot and for running it."""

from wasmtime import Config, Engine, _ffi

#: For the machine code's own stack. With less, deep recursion would crash before Python could refuse it.
STACK_BYTES = 32 << 20


def make_engine() -> Engine:
    config = Config()
    config.epoch_interruption = True
    config.max_wasm_stack = STACK_BYTES
    _ffi.wasmtime_config_async_stack_size_set(config.ptr(), 2 * STACK_BYTES)  # unused, but must be larger
    return Engine(config)
