"""Right solutions with a slip or a mistake planted in them. The corpora are our own, and model-labelled."""

import ast
import json
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from grader.model.result import Location

CORPORA = Path(__file__).with_name("corpus")


@dataclass(frozen=True)
class Planted:
    id: str
    assignment: str
    kind: str
    """``slip`` or ``mistake``."""
    what: str
    right: dict[str, str]
    wrong: dict[str, str]
    edits: int

    @property
    def files(self) -> dict[str, bytes]:
        return {name: text.encode() for name, text in self.wrong.items()}

    @cached_property
    def functions(self) -> set[str]:
        """The functions and methods that differ from the right solution's."""
        right, wrong = (
            {
                (node.name, ast.dump(node))
                for text in files.values()
                for node in ast.walk(ast.parse(text))
                if isinstance(node, ast.FunctionDef)
            }
            for files in (self.right, self.wrong)
        )
        return {name for name, _ in right ^ wrong}

    def is_edited(self, place: Location) -> bool:
        """Whether this line was changed. Where code was only deleted, the code on either side counts."""
        old, new = (_code_of(each.get(place.file, "")) for each in (self.right, self.wrong))
        numbers = list(new)
        changes = SequenceMatcher(None, [*old.values()], [*new.values()], autojunk=False).get_opcodes()
        return any(
            place.line in (numbers[start:end] or numbers[max(start - 1, 0) : start + 1])
            for change, _, _, start, end in changes
            if change != "equal"
        )


def _code_of(text: str) -> dict[int, str]:
    """By their numbers, the lines that are not blank or comments."""
    lines = enumerate(text.split("\n"), 1)
    return {number: line for number, line in lines if line.strip() and not line.lstrip().startswith("#")}


def read_corpus(name: str) -> list[Planted]:
    corpus, planted = json.loads((CORPORA / f"{name}.json").read_bytes()), []
    for case in corpus["cases"]:
        right = corpus["solutions"][f"{case['assignment']}/{case['solution']}"]
        wrong = dict(right)
        for edit in case["edits"]:
            wrong[edit["file"]] = wrong[edit["file"]].replace(edit["old"], edit["new"])
        planted.append(
            Planted(
                case["id"], case["assignment"], case["kind"], case["what"], right, wrong, len(case["edits"])
            )
        )
    return planted
