"""Keeping the standard library, which componentize-py shows only during the build."""

import os

#: Where the build sees the library, and the folder of our own that it was given.
LIBRARY, OURS = "/python", "/0"

# Work is unlikely to import these, and compiling them would double the time of the build.
_RARE = ("encodings", "ensurepip", "idlelib", "pydoc_data", "tkinter", "turtledemo", "_pyrepl")


def keep() -> None:
    """Copy it out, with its bytecode. An instance finds the copy where the original was."""
    import py_compile

    for folder, inner, names in os.walk(LIBRARY):
        inner[:] = [name for name in inner if name != "__pycache__"]
        os.mkdir(OURS + folder)
        for path in (f"{folder}/{name}" for name in names):
            with open(path, "rb") as original, open(OURS + path, "wb") as copy:
                copy.write(original.read())
            if path.endswith(".py") and path.split("/")[2] not in _RARE:
                unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
                py_compile.compile(OURS + path, dfile=path, invalidation_mode=unchecked, quiet=2)
