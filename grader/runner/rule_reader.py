"""The child that holds a submission against the rules. It runs none of the code, so that cannot sway it."""

import ast
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO, TypedDict

from grader.model.codec import decode
from grader.model.messages import SourceFile, Tag
from grader.model.module_names import module_name
from grader.model.plan import Rule
from grader.model.submission import Wanted
from grader.runner.parsing import Broken, parse
from grader.source.forbidden import Breach, Reading
from grader.source.meanings import Piece, Program

MOST_BREACHES = 20


class ReadRules(TypedDict):
    sources: Sequence[SourceFile]
    homes: Mapping[str, str]
    aliases: Mapping[str, str]
    wanted: Sequence[object]
    handout: Mapping[str, str]
    rules: Sequence[tuple[str, object]]
    """Each with the function that it is about, if any."""


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    request: ReadRules = json.loads(requests.readline())
    wanted = [decode(Wanted, each) for each in request["wanted"]]
    reader = RuleReader(request["sources"], wanted, request["handout"], request["homes"], request["aliases"])
    found = [reader.hold_against(function, decode(Rule, rule)) for function, rule in request["rules"]]
    answers.write(json.dumps([Tag.VALUE, found]).encode() + b"\n")
    answers.flush()


class RuleReader:
    def __init__(
        self,
        sources: Sequence[SourceFile],
        wanted: Sequence[Wanted],
        handout: Mapping[str, str],
        homes: Mapping[str, str],
        aliases: Mapping[str, str],
    ) -> None:
        self._wanted, self._aliases = wanted, aliases
        self._paths = {each["module"]: each["path"] for each in sources}
        self._homes = {each.name: homes.get(each.name, module_name(each.file)) for each in wanted}
        files = {each["path"]: list(_sound(each["text"], each["path"], each["cells"])) for each in sources}
        places = {
            each.name: [(self._homes[each.name], name) for name in (each.name, *each.spellings)]
            for each in wanted
        }
        given = (statement for path, text in handout.items() for statement in _sound(text, path, ()))
        self.reading = Reading(Program(files, aliases), places, given)

    def hold_against(self, function: str, rule: Rule) -> tuple[bool, list[Breach]]:
        """Whether the work that the rule is about is written at all, and where it breaks the rule."""
        subjects = self._subjects(function, rule)
        covered = self.covered(function, rule)
        is_written = self.reading.is_written(self.reading.covered(subjects, (), rule.apart) or covered)
        return is_written, self.reading.breaches(rule, covered)[:MOST_BREACHES]

    def covered(self, function: str, rule: Rule) -> list[Piece]:
        subjects = self._subjects(function, rule)
        modules = {self._aliases.get(name, name) for name in map(module_name, rule.files)}
        modules.update(self._homes[name] for name in subjects if not function)
        paths = [path for module, path in self._paths.items() if module in modules]
        return self.reading.covered(subjects, paths, rule.apart)

    def _subjects(self, function: str, rule: Rule) -> list[str]:
        return [function] if function else [each.name for each in self._wanted if each.file in rule.files]


def _sound(text: str, path: str, cells: Sequence[int]) -> Iterator[ast.stmt]:
    """What has a syntax error does not run, and so breaks no rule. A function keeps its name, as a stub."""
    defined = set()
    for item in parse(text, path, cells):
        if not isinstance(item, Broken):
            defined.add(getattr(item, "name", ""))
            yield item
        elif item.rest:
            yield item.rest
        elif item.name and item.name not in defined and item.name.isidentifier():
            yield ast.increment_lineno(ast.parse(f"def {item.name}(): pass").body[0], item.lineno - 1)
