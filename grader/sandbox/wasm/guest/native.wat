;; The two things that Python code cannot do for itself. componentize-py links this in as a shared library.
(module
  (@dylink.0 (mem-info (memory 17 0)) (needed "libc.so" "libwasi-emulated-signal.so"))
  (import "env" "memory" (memory 1))
  (import "env" "__memory_base" (global $data i32))
  (import "env" "__stack_pointer" (global $stack (mut i32)))
  (import "env" "setenv" (func $setenv (param i32 i32 i32) (result i32)))
  (import "env" "raise" (func $raise (param i32) (result i32)))
  (data (global.get $data) "PYTHONHASHSEED\000\00")

  ;; Runs before Python starts. With PYTHONHASHSEED=0, every snapshot orders a set of strings alike.
  (func (export "_initialize")
    (drop (call $setenv (global.get $data) (i32.add (global.get $data) (i32.const 15)) (i32.const 1))))

  ;; The host calls this on top of whatever is running, as a kernel runs a signal's handler. That code may
  ;; keep data just below the stack pointer, so the handler starts further down.
  (func (export "deliver_signal") (param $number i32)
    (global.set $stack (i32.sub (global.get $stack) (i32.const 256)))
    (drop (call $raise (local.get $number)))
    (global.set $stack (i32.add (global.get $stack) (i32.const 256))))

  (func (export "memory_pages") (result i32) (memory.size)))
