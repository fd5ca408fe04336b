import os

# The tests start the real command, and make. Neither should take settings from whatever started the tests.
for name in ("MAKELEVEL", "MAKEFLAGS", "MFLAGS", "GRADER_SEED", "GRADER_CONFINEMENT", "GRADER_DEBUG"):
    os.environ.pop(name, None)
