"""A failure as code that the student can paste, under their own names, with its answers and drawings."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from grader.games.judge.boards import Boards
from grader.judge.narrowing import Example
from grader.judge.outcome import Outcome
from grader.model.plan import Plan
from grader.model.result import Branch, Counterexample
from grader.model.submission import Submission, Wanted

# The attributes that a student may name as they like.
_FREE_NAMES = ("board", "turn", "node_state")


@dataclass(frozen=True)
class Counterexamples:
    plan: Plan
    boards: Boards
    submission: Submission
    names: Mapping[str, str]
    """The attribute names that the student chose."""

    def of(self, example: Example, outcome: Outcome) -> Counterexample:
        question, words, comparison = example.question, example.words, outcome.comparison
        own = words.call or comparison.about(question.call, self.boards)
        earlier = (comparison.about(each.call, self.boards) for each in example.earlier)
        call = self._in_own_names("\n".join([*earlier, own]))
        shown = Counterexample(
            call,
            words.expected or question.words or comparison.describe(question, self.boards),
            words.actual or f"it {words.sentence.partition('. ')[0].removesuffix('.')}",
            self._imports(call),
            self.boards.draw(question.board),
            words.tree,
            tree_key=words.key if words.tree else "",
        )
        texts = (words.sentence, shown.expected, shown.actual, *_labels(words.tree))
        return replace(shown, key=self.boards.key("\n".join(texts)))

    def _in_own_names(self, call: str) -> str:
        for key in _FREE_NAMES:
            if all(map(str.isidentifier, self.names.get(key, "").split("."))):
                call = re.sub(rf"\.{getattr(self.plan.game, key)}\b(?!\()", f".{self.names[key]}", call)
        return call

    def _imports(self, call: str) -> str:
        # For each name that a call may use: its module, and what follows "import".
        offered = {"Mock": ("unittest.mock", "Mock")}
        offered |= {wanted.name: self._home(wanted) for wanted in self.plan.outline.wanted}
        for file, text in self.plan.given.items():
            for name in re.findall(r"^(?:def|class) (\w+)", text, re.MULTILINE):
                offered.setdefault(name, (file.removesuffix(".py"), name))
        if "toys.py" in self.plan.outline.given:
            offered |= {name: ("toys", name) for name in ("Toy", "toy_tree")}
        names = set(re.findall(r"[A-Za-z_]\w*", call))
        used: dict[str, list[str]] = {}
        for name, (module, imported) in offered.items():
            if name in names:
                used.setdefault(module, []).append(imported)
        return "; ".join(f"from {module} import {', '.join(each)}" for module, each in used.items())

    def _home(self, wanted: Wanted) -> tuple[str, str]:
        """The student's own file and spelling. The handout's, if that file is none that Python can import."""
        module, home = wanted.file.removesuffix(".py"), self.submission.homes.get(wanted.name)
        source = next((each for each in self.submission.sources if each.module == home), None)
        if source is None:
            return module, wanted.name
        origin = PurePosixPath(source.origin)
        if origin.suffix == ".py" and origin.stem.isidentifier():
            module = source.module if origin.name == PurePosixPath(source.path).name else origin.stem
        spellings = (wanted.name, *wanted.spellings)
        defined = (
            name for name in spellings if re.search(rf"(?m)^(?:def |class )?{name} *[(:=]", source.text)
        )
        spelling = next(defined, wanted.name)
        return module, wanted.name if spelling == wanted.name else f"{spelling} as {wanted.name}"


def _labels(tree: Branch | None) -> Iterator[str]:
    if tree:
        yield tree.label
        for child in tree.children:
            yield from _labels(child)
