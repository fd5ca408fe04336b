import atexit
import gc
import os
import shutil
import signal
import sys
import tempfile
import threading

import pytest

# The tests start the real command, and make. Neither should take settings from whatever started the tests.
for name in ("MAKELEVEL", "MAKEFLAGS", "MFLAGS", "GRADER_SEED", "GRADER_CONFINEMENT", "GRADER_DEBUG"):
    os.environ.pop(name, None)

# Each of hundreds of commands would otherwise compile the pages' templates, and any module that was edited.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# A run in the background starts with Ctrl-C ignored, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Likewise a hang-up under nohup. A handler, unlike ignoring, is not passed on to a command.
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


# The tests keep their plans out of the user's own cache. Their workers and commands share this one.
if "GRADER_CACHE" not in os.environ:
    os.environ["GRADER_CACHE"] = tempfile.mkdtemp(prefix="plans-")
    atexit.register(shutil.rmtree, os.environ["GRADER_CACHE"], ignore_errors=True)


# Plans and syntax trees are many objects with no garbage among them, and each full collection walks them all.
gc.set_threshold(50_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a limit or a browser."""
    from grader.batch.worker_pool import usable_cores

    return usable_cores() + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Tests and their fixtures share warm fork servers, except for those that are about the sandbox."""
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux" and item.path.parent.name != "sandbox":
            from tests.warm_servers import LentServer

            patch.setattr("grader.sandbox.linux.client.ForkServer", LentServer)
        return (yield)


@pytest.fixture(scope="module")
def no_worker_processes():
    """Batches and the desk grade in this process, since a worker takes longer to start than a small class."""
    from grader.batch import runners
    from grader.review import copies

    class OneAtATime:
        turn = threading.Lock()

        def __init__(self, worker):
            self.worker, self.close = worker, worker.close

        def do(self, job):
            with self.turn:
                return self.worker.do(job)

    with pytest.MonkeyPatch.context() as patch:
        for module in (runners, copies):
            patch.setattr(module, "WorkerPool", OneAtATime)
        yield


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    # The first is Chromium without its windows, and is a third quicker.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
