"""The checks that a ``checks.py`` defines."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from grader.assignment.calls import member_of
from grader.assignment.check_table import SWITCHES, Entry
from grader.assignment.definitions import RULES, BodyDefinition, CheckDefinition
from grader.assignment.documents import Document, read_text
from grader.assignment.extraction import ChecksFile
from grader.assignment.questions import BodyCompiler
from grader.assignment.reference import Layer, Reference
from grader.assignment.rubric import WRITE_IT_IN_PYTHON, Rubric, checks_in, key_of
from grader.assignment.rules import rules_in_python
from grader.assignment.sources import every
from grader.compare.equal import Equal
from grader.compare.prints import Prints
from grader.compare.score import Score
from grader.errors import RubricError
from grader.model.module_names import is_script
from grader.model.plan import Body, Check


@dataclass
class PythonEntry(Entry):
    definition: CheckDefinition
    source: Layer
    names: dict[str, Any]
    """All that its checks.py defines."""

    @property
    def layer(self) -> int:
        return self.source.position

    def fault(self, rubric: Rubric, name: str, problem: str) -> RubricError:
        if any(document.has([*self.key, name]) for document in rubric.documents):
            return super().fault(rubric, name, problem)
        code = self.definition.body.function.__code__
        return RubricError(f"{code.co_filename}, line {code.co_firstlineno}: the check {self.id}: {problem}")

    def compile(self, reference: Reference, entries: Mapping[str, Entry]) -> Check:
        first, others = self.definition.body, self.definition.others
        body = self._body(first, reference) or self._body(others.get("fallback"), reference)
        if body is None:
            name = min(reference.withdrawn & reference.work.touched)
            problem = f"the check {self.id} uses {name}, but every check of its file is dropped."
            raise reference.rubric.fault(["drop"], problem)
        return replace(
            self.as_check(body),
            also=self._body(others.get("also"), reference),
            corners=self._corners(reference),
            all_or_nothing=self.definition.all_or_nothing,
            shares_crashes=first.compare.shares_crashes,
        )

    def _body(self, definition: BodyDefinition | None, reference: Reference) -> Body | None:
        """None if all its cases need something that the rubric has dropped."""
        if definition is None:
            return None
        if type(definition.compare) is Equal and self._returns_output(definition):
            definition = replace(definition, compare=Prints())
        compiler = BodyCompiler(
            self.id, self.table["function"], definition, self.source, self.names, reference
        )
        body = compiler.compile()
        return replace(body, advice=self.table["advice"]) if body and "advice" in self.table else body

    def _returns_output(self, definition: BodyDefinition) -> bool:
        """Whether it ends in ``return student["sticks.py"].run(...)``."""
        node = self.source.checks and self.source.checks.function_at(
            definition.function.__code__.co_firstlineno
        )
        match node and node.body[-1]:
            case ast.Return(value=ast.Call(func=ast.Attribute(value=program, attr="run"))):
                return is_script(member_of("student", program))
        return False

    def _corners(self, reference: Reference) -> Body | None:
        """Inherited corners are left out if a course has its own cases, or rules that they do not fit."""
        usual = self.definition.body.cases
        if reference.maker(usual) is not usual:
            return None
        try:
            return self._body(self.definition.others.get("corners"), reference)
        except RubricError:
            if self.source is reference.layers[-1]:
                raise
            return None


class ScoreEntry(PythonEntry):
    own_keys = frozenset({"levels"})

    def compile(self, reference: Reference, entries: Mapping[str, Entry]) -> Check:
        return replace(super().compile(reference, entries), as_handed_in=True, keeps_own_score=True)


def python_entries(reference: Reference) -> Iterator[Entry]:
    _refuse_replaced_probes(reference)
    for layer in reference.layers:
        if layer.checks:
            yield from _entries_in(layer.checks, layer, reference)


def _refuse_replaced_probes(reference: Reference) -> None:
    """An inherited check keeps its own helpers, so one of the same name would be passed over in silence."""
    inherited: set[str] = set()
    for path in every(reference.rubric.references, "probes.py"):
        functions = [node for node in ast.parse(read_text(path)).body if isinstance(node, ast.FunctionDef)]
        for node in functions:
            if node.name in inherited:
                problem = f"{node.name}() cannot replace the inherited probe. Replace its check instead."
                raise RubricError(f"{path}, line {node.lineno}: {problem} {WRITE_IT_IN_PYTHON}")
        inherited.update(node.name for node in functions)


def _entries_in(file: ChecksFile, layer: Layer, reference: Reference) -> Iterator[Entry]:
    names, domain = reference.load_checks(file), reference.domain
    definitions = [value for value in names.values() if isinstance(value, CheckDefinition)]
    by_node = {file.function_at(each.body.function.__code__.co_firstlineno): each for each in definitions}
    seen = set()
    for node in file.checks:
        where = f"{file.path}, line {node.lineno}"
        if node not in by_node:
            raise RubricError(
                f"{where}: the check {node.name} is lost, since that name is used again further down."
            )
        definition = by_node[node]
        function = definition.function or _judged_by(node, layer, reference)
        if function is None:
            example = reference.rubric.wanted[0]
            raise RubricError(f'{where}: say what the check {node.name} judges, as in function="{example}".')
        id = definition.id or f"{function.partition('.')[0]}.{node.name}"
        if id in seen:
            raise RubricError(f"{where}: there is a check {id} already.")
        seen.add(id)
        table: dict[str, Any] = {
            "title": domain.reword(layer.position, definition.title),
            "function": domain.own_name(layer.position, function),
        }
        if definition.points is not None:
            table["points"] = definition.points
        table |= {key: True for key in SWITCHES if getattr(definition, key)}
        if isinstance(scoring := definition.body.compare, Score):
            scoring = _with_rubrics_levels(scoring, id, reference.rubric.documents[layer.position :])
            definition = replace(definition, body=replace(definition.body, compare=scoring))
            yield ScoreEntry(id, {"points": scoring.top_points} | table, definition, layer, names)
        else:
            yield PythonEntry(id, table, definition, layer, names)
    yield from rules_in_python(names.get(RULES, ()), layer.position, seen)


def _with_rubrics_levels(scoring: Score, id: str, documents: Iterable[Document]) -> Score:
    for document in documents:
        if "levels" in (table := checks_in(document.data).get(id, {})):
            try:
                scoring = replace(scoring, levels=table["levels"])
            except TypeError as error:
                raise document.fault(key_of(id, "levels"), f"{error}.") from None
    return scoring


def _judged_by(body: ast.FunctionDef, layer: Layer, reference: Reference) -> str | None:
    """What its ``return`` calls last, or else the one graded name that it uses."""
    work, last = reference.work, body.body[-1]
    if isinstance(last, ast.Return) and isinstance(call := last.value, ast.Call):
        if work.is_wanted(name := member_of("student", call.func)):
            return name
        if function := reference.domain.judged_by(layer.position, call):
            return function
        # As in ``student.Stack(items).pop()``.
        if isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Call):
            owner = member_of("student", call.func.value.func)
            if work.is_wanted(owner) and isinstance(work[owner], type):
                return f"{owner}.{call.func.attr}"
    used = {name for node in ast.walk(body) if work.is_wanted(name := member_of("student", node))}
    return used.pop() if len(used) == 1 else None
