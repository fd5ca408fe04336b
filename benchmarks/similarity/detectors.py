"""Ours and copydetect, each as a function from a class to a score for every pair."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from benchmarks.processes import run
from grader.model.submission import Outline
from grader.similarity.pairs import Entrant
from grader.similarity.ranking import ClassComparison
from grader.similarity.shortlist import Pair

_COPYDETECT = """
import json
from copydetect import CopyDetector, defaults
detector = CopyDetector(test_dirs=["class"], boilerplate_dirs=["skeleton"], silent=True, autoopen=False)
detector.run()
shares = {
    f"{a[-8:-3]} {b[-8:-3]}": list(detector.similarity_matrix[row, column])
    for row, a in enumerate(detector.test_files) for column, b in enumerate(detector.ref_files)
}
with open("shares.json", "w") as out:
    json.dump([shares, defaults.DISPLAY_THRESHOLD], out)
"""


@dataclass(frozen=True)
class Scores:
    of_pair: dict[Pair, float]
    listed: set[Pair]
    """With the default settings."""


def ours(entrants: Sequence[Entrant], outline: Outline) -> dict[str, Scores]:
    comparison = ClassComparison(entrants, outline)
    scores = {pair: comparison.index.similarity(*pair) for pair in combinations(range(len(entrants)), 2)}
    return {
        "grader similar": Scores(
            scores, {(int(pair.a.id), int(pair.b.id)) for pair in comparison.rank().pairs}
        )
    }


def copydetect(entrants: Sequence[Entrant], outline: Outline, python: Path) -> dict[str, Scores]:
    """It is given the skeleton as boilerplate, and each notebook's code as a .py file."""
    files = {f"skeleton/{name}": text for name, text in outline.skeleton.items()}
    files |= {f"class/{each.id}.py": "\n".join(source.text for source in each.sources) for each in entrants}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text, encoding="utf-8")
        run([python, "-c", _COPYDETECT], Path(folder))
        shares, threshold = json.loads(Path(folder, "shares.json").read_bytes())
    found = {}
    # It gives the matched share of each side. Its report goes by the larger, but the smaller may rank better.
    for name, pick in (("larger", max), ("smaller", min)):
        scores = {(a, b): pick(shares[f"{a:05} {b:05}"]) for a, b in combinations(range(len(entrants)), 2)}
        found[f"copydetect, {name} share"] = Scores(
            scores, {pair for pair in scores if scores[pair] > threshold}
        )
    return found
