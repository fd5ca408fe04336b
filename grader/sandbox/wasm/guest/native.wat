;; What Python code cannot do for itself. componentize-py links this in as a shared library.
(module
  (@dylink.0 (mem-info (memory 17 0) (table 1 0))
    (needed "libc.so" "libwasi-emulated-signal.so" "libpython3.14.so"))
  (import "env" "memory" (memory 1))
  (import "env" "__memory_base" (global $data i32))
  (import "env" "__indirect_function_table" (table 1 funcref))
  (import "env" "__table_base" (global $functions i32))
  (import "env" "__stack_pointer" (global $stack (mut i32)))
  (import "env" "setenv" (func $setenv (param i32 i32 i32) (result i32)))
  (import "env" "raise" (func $raise (param i32) (result i32)))
  (import "env" "PyObject_Hash" (func $hash (param i32) (result i32)))
  (import "GOT.mem" "PyTuple_Type" (global $tuple_type (mut i32)))
  (elem (global.get $functions) $hash_tuple)
  (data (global.get $data) "PYTHONHASHSEED\000\00")

  ;; Runs before Python starts. With PYTHONHASHSEED=0, every snapshot orders a set of strings alike.
  (func (export "_initialize")
    (drop (call $setenv (global.get $data) (i32.add (global.get $data) (i32.const 15)) (i32.const 1)))
    (i32.store offset=60 (global.get $tuple_type) (global.get $functions)))  ;; tp_hash

  ;; The low half of the hash that a 64-bit Python gives a tuple of small numbers. That half decides the order
  ;; of a set, so work that tries a set of (row, column) moves meets them in the same order as on Linux.
  ;; The constants are those of xxHash64. A tuple has its size at 8, its hash at 12 and its items from 16.
  (func $hash_tuple (param $tuple i32) (result i32)
    (local $sum i64) (local $at i32) (local $end i32) (local $hash i32)
    (local.set $hash (i32.load offset=12 (local.get $tuple)))
    (if (i32.ne (local.get $hash) (i32.const -1)) (then (return (local.get $hash))))

    (local.set $sum (i64.const 2870177450012600261))
    (local.set $at (local.get $tuple))
    (local.set $end (i32.add (local.get $at) (i32.mul (i32.load offset=8 (local.get $tuple)) (i32.const 4))))
    (block $done
      (loop $next_item
        (br_if $done (i32.eq (local.get $at) (local.get $end)))
        (local.set $hash (call $hash (i32.load offset=16 (local.get $at))))
        (if (i32.eq (local.get $hash) (i32.const -1)) (then (return (i32.const -1))))  ;; it raised an error
        (local.set $sum
          (i64.add (local.get $sum) (i64.mul (i64.extend_i32_s (local.get $hash)) (i64.const 14029467366897019727))))
        (local.set $sum (i64.mul (i64.rotl (local.get $sum) (i64.const 31)) (i64.const 11400714785074694791)))
        (local.set $at (i32.add (local.get $at) (i32.const 4)))
        (br $next_item)))

    (local.set $hash
      (i32.add
        (i32.wrap_i64 (local.get $sum))
        (i32.xor
          (i32.load offset=8 (local.get $tuple))
          (i32.xor (i32.wrap_i64 (i64.const 2870177450012600261)) (i32.const 3527539)))))
    (if (i32.eq (local.get $hash) (i32.const -1)) (then (local.set $hash (i32.const -2))))
    (i32.store offset=12 (local.get $tuple) (local.get $hash))
    (local.get $hash))

  ;; The host calls this on top of whatever is running, as a kernel runs a signal's handler. That code may
  ;; keep data just below the stack pointer, so the handler starts further down.
  (func (export "deliver_signal") (param $number i32)
    (global.set $stack (i32.sub (global.get $stack) (i32.const 256)))
    (drop (call $raise (local.get $number)))
    (global.set $stack (i32.add (global.get $stack) (i32.const 256))))

  (func (export "memory_pages") (result i32) (memory.size)))
