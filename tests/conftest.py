import os
import signal

# The tests start the real command, and make. Neither should take settings from whatever started the tests.
for name in ("MAKELEVEL", "MAKEFLAGS", "MFLAGS", "GRADER_SEED", "GRADER_CONFINEMENT", "GRADER_DEBUG"):
    os.environ.pop(name, None)

# A run in the background starts with Ctrl-C ignored, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
