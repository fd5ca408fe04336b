"""Marking a large class at the desk in Chromium, from each key press to the frame that shows its outcome."""

import subprocess
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchmarks import ours
from benchmarks.bench import Bench
from benchmarks.classes.rolls import nim_mixed
from benchmarks.figures import Row, duration
from benchmarks.processes import BenchmarkError, pinned
from benchmarks.sections.class_page import DRAWN, find_chromium
from grader.review.publisher import PAUSE_SECONDS

_ROUNDS, _SECONDS = 25, 0.2
_RUBRIC = 'extends = "nim"\n[manual.style]\ntitle = "Style"\npoints = 10\n'

_KEY = "document.querySelector('[data-key={}]').click()"
_SEND = (
    "const form = document.querySelector({!r}); "
    "for (const [name, value] of Object.entries({})) form.elements[name].value = value; form.requestSubmit()"
)
_AFTER_A_PAUSE = "mark while the pages are rewritten"
# In order, for each round. ROUND stands for its number.
_ACTIONS = {
    "open a student": _KEY.format("j"),
    "comment": _SEND.format("#comment", {"text": "Name this", "points": "-1"}),
    "undo": _KEY.format("u"),
    "mark, and go to the next": _SEND.format("#marks", {"mark-style": "7"}),
    _AFTER_A_PAUSE: _SEND.format("#marks", {"mark-style": "8"}),
    "open the groups": _KEY.format("g"),
    "comment on the largest group": _SEND.format("[id^=group-]", {"text": "Round ROUND", "points": "+0.1"}),
    "open the queue": _KEY.format("q"),
}
_ANSWERED = (
    "await new Promise((resolve) => "
    "new MutationObserver(resolve).observe(document.body, {attributeFilter: ['aria-busy']}))"
)


def desk(bench: Bench) -> Iterator[Row]:
    size, folder = bench.sizes.medium, bench.new_folder("desk")
    (folder / "marked.toml").write_text(_RUBRIC, encoding="utf-8")
    bench.announce(f"grading {size:,} for the desk")
    ours.batch(folder / "marked.toml", bench.class_of(nim_mixed, size)[0], folder / "out", "--no-repairs")
    command = [str(ours.GRADER), "review", str(folder / "out")]
    with pinned(2), subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            timings = _mark(next(line.strip() for line in server.stdout or () if "http://" in line))
        finally:
            server.terminate()
    for action, runs in timings.items():
        spread = f"{duration(min(runs))} to {duration(max(runs))}"
        target = (f"at most {_SECONDS:g} s", median(runs) <= _SECONDS)
        yield Row(f"Desk with {size:,}: {action}", spread, duration(median(runs)), *target)
    bench.notes.append(f"Each action at the desk is timed to the drawn frame, {_ROUNDS} times.")


def _mark(address: str) -> dict[str, list[float]]:
    from playwright.sync_api import sync_playwright

    seconds = defaultdict(list)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        tab.goto(address)
        for number in range(_ROUNDS):
            for action, script in _ACTIONS.items():
                if action == _AFTER_A_PAUSE:
                    tab.wait_for_timeout(PAUSE_SECONDS * 1000)
                steps = f"{script.replace('ROUND', str(number))}; {_ANSWERED}; {DRAWN}"
                timer = f"const start = performance.now(); {steps}; return performance.now() - start"
                seconds[action].append(tab.evaluate(f"async () => {{ {timer} }}") / 1000)
                if refusal := tab.locator("#said.refused").all_text_contents():
                    raise BenchmarkError(f"the desk refused to {action}: {refusal[0]}")
    return seconds
