"""The WebAssembly sandbox beside the Linux one: how long it takes, and whether the grades are the same."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import grader
from benchmarks import ours
from benchmarks.bench import Bench, Trial
from benchmarks.classes.rolls import light_right
from benchmarks.figures import Row, duration, share
from benchmarks.processes import BenchmarkError, run, timed
from grader.assignment.rubric import load_rubric
from grader.assignment.shipped import shipped_names
from grader.intake.files import read_files
from grader.model.plan import Plan
from grader.model.result import Result, Status
from grader.model.submission import Files
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox

_EXAMPLES = Path(__file__).parents[2] / "examples"
_CHILDREN = 300


def speed(bench: Bench) -> Iterator[Row]:
    cache = bench.new_folder("cache")
    first_run = ["env", f"GRADER_CACHE={cache}", str(ours.GRADER), "doctor", "--confinement", "wasm"]
    seconds = timed(2, partial(run, first_run, cache))
    size = sum(path.stat().st_size for path in cache.rglob("*") if path.is_file())
    yield Row(
        "The first `grader doctor --confinement wasm`", f"{size >> 20} MB in the cache", duration(seconds)
    )

    scores = set()

    def example_class(confinement: str) -> float:
        out = bench.new_folder("example")
        options = ("--roster", str(_EXAMPLES / "roster.csv"), "--confinement", confinement)
        seconds = timed(2, partial(ours.batch, "nim", _EXAMPLES / "class", out, *options))
        scores.add((out / "scores.csv").read_bytes())
        return seconds

    example_class("wasm")
    wasm, linux = bench.by_turns(
        *(
            Trial(f"the example class, {each}", 12, 2, partial(example_class, each))
            for each in ("wasm", "auto")
        )
    )
    if len(scores) > 1:
        raise BenchmarkError("the example class got other scores in WebAssembly.")
    yield share("The example class in WebAssembly, against the Linux sandbox", wasm.whole, linux.whole, 2)

    wasm, linux = bench.by_turns(
        bench.trial("nim", light_right, bench.sizes.ours, 2, "--confinement=wasm"),
        bench.trial("nim", light_right, bench.sizes.ours, 2),
    )
    yield share("Right work on `nim`, the same", wasm.each, linux.each)

    kinds = (Confinement.WASM, Confinement.AUTO, Confinement.PLAIN)
    wasm, linux, plain = bench.by_turns(
        *(Trial(f"empty children, {each.value}", _CHILDREN, 2, partial(_children, each)) for each in kinds)
    )
    yield share("Starting and ending a child, against a fork", wasm.each, linux.each)
    yield share("The same, against a fresh interpreter", wasm.each, plain.each)


def same_grades(bench: Bench) -> Iterator[Row]:
    """With repairs, on each solution, skeleton and known mistake of every shipped assignment."""
    for name in shipped_names():
        bench.announce(f"the corpus of {name}, in both sandboxes")
        with grader.open_grader(name) as linux, grader.open_grader(name, confinement="wasm") as wasm:
            corpus = _corpus(name, linux.plan)
            compiled = 0
            for key, files in corpus.items():
                usual, there = linux.grade_files(files), wasm.grade_files(files)
                if there.status is Status.NEEDS_REVIEW and any(
                    b"import numpy" in each for each in files.values()
                ):
                    compiled += 1
                elif _marks(usual) != _marks(there):
                    raise BenchmarkError(f"{name}, {key}: {_marks(usual)} on Linux, but {_marks(there)}.")
        figure = f"the same marks, but for {compiled} with NumPy that went to a person"
        yield Row(f"The corpus of `{name}` in both sandboxes", f"{len(corpus)} submissions", figure)


def _children(confinement: Confinement) -> float:
    with Sandbox(confinement) as sandbox:
        sandbox.start(512)
        started = time.perf_counter()
        for _ in range(_CHILDREN):
            sandbox.start(512)
        return time.perf_counter() - started


def _corpus(name: str, plan: Plan) -> dict[str, Files]:
    texts = {"reference": plan.reference, "skeleton": plan.outline.skeleton}
    texts |= {each.misconception.id: {**plan.reference, **each.files} for each in plan.mistakes}
    corpus: dict[str, Files] = {
        key: {file: text.encode() for file, text in files.items()} for key, files in texts.items()
    }
    solutions = (path for folder in load_rubric(name).references for path in folder.glob("solutions/*"))
    return corpus | {path.name: read_files(path) for path in solutions if path.name != "__pycache__"}


def _marks(result: Result) -> object:
    return result.status, result.score, [(check.id, check.verdict, check.score) for check in result.checks]
