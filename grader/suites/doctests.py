"""Taking the doctests out of the instructor's files, so that a student's docstrings change nothing.

Each docstring becomes a text file for pytest to run. Its first example is ours, and imports what the others
name. So they need nothing else in the student's module, and nothing else there can disturb them.
"""

import ast
import doctest
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.assignment.sources import Sources, texts
from grader.errors import RubricError
from grader.model.module_names import module_name
from grader.source.names import bound_names, globals_read
from grader.source.statements import DEFINITIONS, IMPORTS, is_star_import, one_name_each
from grader.suites import DOCSTRING_SUFFIX
from grader.suites.discovery import why_passed_over
from grader.suites.settings import Settings


@dataclass(frozen=True)
class Docstring:
    file: str
    owner: tuple[str, ...]
    """The function's name, after that of its class. Empty for the module's own docstring."""
    examples: str
    """With what they should give, and without the prose between them."""
    imports: tuple[str, ...]
    own_names: frozenset[str]
    """What its file defines, of the names that the examples use."""
    problem: str = ""
    """Why doctest cannot read it."""

    @property
    def name(self) -> str:
        return "::".join([self.file, *self.owner, "doctest"])

    @property
    def dotted_name(self) -> str:
        """As doctest names it: ``stacks.Stack.push``."""
        return ".".join([module_name(self.file), *self.owner])

    @property
    def text_file(self) -> dict[str, str]:
        first = "; ".join([f"__name__ = {module_name(self.file)!r}", *self.imports])
        return {self.dotted_name + DOCSTRING_SUFFIX: f">>> {first}\n{self.examples}"}


class Doctests:
    """The docstrings with examples in an assignment, and which of them can be checks."""

    def __init__(
        self, rubric: Rubric, sources: Sources, for_tests: Mapping[str, Path], settings: Settings
    ) -> None:
        self._choice: bool | None = rubric.data.get("doctests")
        self._settings, self._wanted = settings, rubric.wanted
        self.paths = {
            file: path for file, path in for_tests.items() if file.endswith(".py")
        } | sources.solution
        self._skeleton = texts(sources.skeleton)
        self._shown = docstrings_in(self._skeleton)
        # A skeleton that was written by hand may have examples that the solution lacks.
        self._all = docstrings_in(texts(self.paths))
        self._all |= {name: each for name, each in self._shown.items() if name not in self._all}
        self.usable = {name: each for name, each in self._all.items() if not self._why_unusable(each)}
        self.asked_for = [each for each in self.usable.values() if not self._why_not_asked_for(each)]
        for each in self._all.values():
            if each.problem and not self._why_not_asked_for(each):
                raise RubricError(
                    f"{self.paths[each.file]}: doctest cannot read {each.dotted_name}: {each.problem}"
                )

    @property
    def text_files(self) -> dict[str, str]:
        return {file: text for each in self.usable.values() for file, text in each.text_file.items()}

    def called(self, dotted_name: str) -> Docstring | None:
        return next((each for each in self.usable.values() if each.dotted_name == dotted_name), None)

    def is_in_skeleton(self, docstring: Docstring) -> bool:
        shown = self._shown.get(docstring.name)
        return shown is not None and docstring.examples in shown.examples

    def left_out(self, counted: Collection[str]) -> dict[str, str]:
        """The reason for each of the others. A rubric that has turned them off needs no reminder."""
        others = (
            each for name, each in self._all.items() if name not in counted and self._choice is not False
        )
        return {each.name: self._why_unusable(each) or self._why_not_asked_for(each) for each in others}

    def _why_not_asked_for(self, docstring: Docstring) -> str:
        if self._choice:
            return ""
        is_set = self._choice is None and self._settings.option("--doctest-modules")
        roots = ["src", *self._settings.words("pythonpath")] if docstring.file in self._skeleton else []
        why = why_passed_over(docstring.file, self._settings, roots) if is_set else "pytest would not run it"
        return why and f"{why}. Set doctests = true in the rubric to count it"

    def _why_unusable(self, docstring: Docstring) -> str:
        """Students need write no helper that their skeleton lacks, and must not learn of one."""
        if docstring.problem:
            return f"doctest cannot read it: {docstring.problem}"
        examples = doctest.DocTestParser().get_examples(docstring.examples)
        if all(example.options.get(doctest.SKIP) for example in examples):
            return "all of its examples are skipped"
        skeleton = self._skeleton.get(docstring.file)
        if skeleton is None:
            own = sorted(docstring.own_names)
            return f"it uses {own[0]}, which belongs to the tests" if own else ""
        known = {*_names_defined_in(skeleton), *self._wanted}
        lacking = [name for name in (*docstring.owner, *sorted(docstring.own_names)) if name not in known]
        return f"it is about {lacking[0]}, which the skeleton lacks" if lacking else ""


def docstrings_in(files: Mapping[str, str]) -> dict[str, Docstring]:
    """Those with examples in these Python files, by name."""
    found: dict[str, Docstring] = {}
    for file, text in files.items():
        with suppress(SyntaxError):  # a skeleton may be left unfinished on purpose
            module = ast.parse(text if ">>>" in text else "")
            for owner, words in _docstrings(module, ()):
                if docstring := _with_examples(file, module, owner, words):
                    found.setdefault(docstring.name, docstring)  # a property's getter is before its setter
    return found


def code_of(text: str) -> ast.Module:
    """The statements of a doctest's examples. One may be wrong on purpose, and is then left out."""
    statements = []
    with suppress(ValueError):
        for example in doctest.DocTestParser().get_examples(text):
            with suppress(SyntaxError):
                statements += ast.parse(example.source).body
    return ast.Module(statements, [])


def transcript(text: str) -> str:
    """The examples alone, as a session at the prompt. Raises ValueError if doctest cannot read them."""
    lines = []
    for example in doctest.DocTestParser().get_examples(text):
        first, *rest = example.source.removesuffix("\n").split("\n")
        lines += [f">>> {first}", *(f"... {line}" for line in rest), *example.want.splitlines()]
    return "".join(f"{line}\n" for line in lines)


def as_code(text: str, most_examples: int) -> str:
    """The first examples as code to paste, with what each should give in a comment."""
    lines = []
    for example in doctest.DocTestParser().get_examples(text)[:most_examples]:
        lines += [example.source.rstrip(), *(f"# {line}" for line in example.want.splitlines())]
    return "\n".join(lines)


def _names_defined_in(skeleton: str) -> list[str]:
    """With the members of its classes."""
    try:
        body = ast.parse(skeleton).body
    except SyntaxError:  # it may be left unfinished on purpose
        return re.findall(r"\w+", skeleton)
    members = (each for node in body if isinstance(node, ast.ClassDef) for each in node.body)
    return [name for node in (*body, *members) for name in bound_names(node)]


def _docstrings(node: ast.Module | ast.stmt, owner: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    assert isinstance(node, (ast.Module, *DEFINITIONS))
    yield owner, ast.get_docstring(node) or ""
    for member in node.body if isinstance(node, (ast.Module, ast.ClassDef)) else ():
        if isinstance(member, DEFINITIONS):
            yield from _docstrings(member, (*owner, member.name))


def _with_examples(file: str, module: ast.Module, owner: tuple[str, ...], text: str) -> Docstring | None:
    try:
        examples = transcript(text)
    except ValueError as error:
        return Docstring(file, owner, "", (), frozenset(), str(error).replace(" for <string>", ""))
    if not examples:
        return None
    wanted: set[str] = set()
    bound: set[str] = set()
    for statement in code_of(examples).body:
        wanted |= globals_read(statement) - bound
        bound.update(bound_names(statement))
    imports: list[str] = []
    own: set[str] = set()
    for node in module.body:
        if isinstance(node, IMPORTS) and not getattr(node, "level", 0):
            needed = (
                one for one in one_name_each(node) if is_star_import(one) or wanted & {*bound_names(one)}
            )
            imports += map(ast.unparse, needed)
        else:
            own |= wanted.intersection(bound_names(node))
    imports += [f"from {module_name(file)} import {name}" for name in sorted(own)]
    return Docstring(file, owner, examples, tuple(imports), frozenset(own))
