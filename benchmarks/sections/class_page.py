"""Opening, searching and sorting the largest class's page in Chromium."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchmarks.bench import Bench
from benchmarks.figures import Row, duration
from benchmarks.processes import BenchmarkError, pinned
from benchmarks.sections.scale import sampled

_VISITS = 5
_OPEN = "Open"
_OPEN_SECONDS, _ACTION_SECONDS = 1.0, 0.2

DRAWN = "await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
_SEARCH = (
    "const box = document.getElementById('search'); box.value = {!r}; box.dispatchEvent(new Event('input'))"
)
_SORT = "[...document.querySelectorAll('thead button')].find((button) => button.textContent == {!r}).click()"
# In order. The search comes straight after opening, when it still has rows to read.
_ACTIONS = {
    "Search": _SEARCH.format("zoe"),
    "Clear the search": _SEARCH.format(""),
    "Sort by score": _SORT.format("Score"),
    "Sort by name": _SORT.format("Student"),
}
_SEEN = "document.getElementById('count').textContent + document.querySelector('th[aria-sort]').textContent"


def find_chromium() -> str:
    for name in ("chromium", "chromium-browser", "google-chrome", "chromium-headless-shell"):
        if program := shutil.which(name):
            return program
    raise BenchmarkError("the page and desk sections need chromium on PATH.")


def page(bench: Bench) -> Iterator[Row]:
    program = find_chromium()
    index = sampled(bench, bench.sizes.large).out / "index.html"
    bench.announce("the class page in Chromium")
    for action, runs in _visit(program, index.as_uri()).items():
        seconds, most = median(runs), _OPEN_SECONDS if action == _OPEN else _ACTION_SECONDS
        work = f"Class page of {bench.sizes.large:,}: {action.lower()}"
        spread = f"{duration(min(runs))} to {duration(max(runs))}"
        yield Row(work, spread, duration(seconds), f"at most {most:g} s", seconds <= most)
    bench.notes.append(
        f"The class page is {index.stat().st_size / 1e6:.1f} MB. Each action is timed to the next "
        f"drawn frame, in {_VISITS} visits with headless Chromium on two cores."
    )


def _visit(program: str, address: str) -> dict[str, list[float]]:
    from playwright.sync_api import sync_playwright

    seconds = defaultdict(list)
    with pinned(2), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        for _ in range(_VISITS):
            tab = browser.new_page(offline=True)
            tab.goto(address)
            seconds[_OPEN].append(tab.evaluate(f"async () => {{ {DRAWN}; return performance.now() }}") / 1000)
            for action, script in _ACTIONS.items():
                before = tab.evaluate(_SEEN)
                timer = (
                    f"const start = performance.now(); {script}; {DRAWN}; return performance.now() - start"
                )
                seconds[action].append(tab.evaluate(f"async () => {{ {timer} }}") / 1000)
                if tab.evaluate(_SEEN) == before:
                    raise BenchmarkError(f"{action!r} changed nothing on the class page.")
            tab.close()
        browser.close()
    return seconds
