"""Slips in names: a misspelling, a missing import, a missing ``self.``."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module

from grader.repair.edits.parsed import ParsedFile, inside, is_read, name_of, parameters, takes_self
from grader.repair.edits.patches import Span, span_of, spliced, start_of
from grader.repair.edits.program import CandidateEdit, Program
from grader.repair.edits.spelling import near
from grader.source.statements import IMPORTS, first_line, is_star_import, last_line

# Where a name that was never imported is looked for. Only these are ever imported here.
_LIBRARIES = (
    *("math", "copy", "itertools", "functools", "collections", "dataclasses", "typing", "operator"),
    *("random", "enum", "heapq", "statistics", "fractions", "bisect", "abc", "time", "sys"),
)
_BUILT_IN_TYPES = (list, dict, set, frozenset, tuple, str, int, float)
_OTHER_LANGUAGES = {"null": "None", "nil": "None", "xrange": "range"}

_UNDEFINED = re.compile(r"(?:name|local variable|free variable) '(\w+)' (?:is not defined|where|referenced)")
_NO_ATTRIBUTE = re.compile(r"(?:'(\w+)'(?: object)? has no attribute '|AttributeError: (?=\w+\.$))(\w+)")
_NO_KEYWORD = re.compile(r"'(\w+)' is an invalid keyword|unexpected keyword argument '(\w+)'")
# Within a class, Python puts the class's name before one that starts with two underscores.
_MANGLED = re.compile(r"'_[A-Z]\w*?(?=__)")


def name_slips(program: Program) -> Iterator[CandidateEdit]:
    crashed = [(file, line) for path, line in program.frames for file in program.files if file.path == path]
    symptom = _MANGLED.sub("'", program.symptom)
    for file, line in crashed[-1:]:
        if found := _UNDEFINED.search(symptom):
            yield from _undefined(program, file, line, found[1])
        if found := _NO_ATTRIBUTE.search(symptom):
            yield from _no_attribute(program, file, found[1] or "", found[2])
        if found := _NO_KEYWORD.search(symptom):
            known = ["key", "reverse", "default", "start", *_names(program, ast.arg)]
            yield from _respelt(file, _named(file.tree, ast.keyword, found[1] or found[2]), known)
    for file in program.files:
        # A top-level line that fails shows only later, as the lack of whatever it was to define.
        if "NameError" in symptom:
            for node in file.every(ast.Name):
                is_top_level = not file.around(node, ast.FunctionDef)
                if is_top_level and not hasattr(builtins, node.id) and _is_unbound(file, node):
                    yield from _undefined(program, file, node.lineno, node.id)
        yield from _misspelt_imports(program, file)
        yield from _parameters_never_read(file)
        yield from _misnamed_definitions(program, file)
        yield from _values_never_read(program, file)


def _undefined(program: Program, file: ParsedFile, line: int, name: str) -> Iterator[CandidateEdit]:
    named = _named(file.tree, ast.Name, name)
    uses = [node for node in named if _is_unbound(file, node)]
    # Python 3.11 may report an unbound local at the line that ran just before.
    line = min((number for node in named if (number := getattr(node, "lineno", 0)) >= line), default=0)
    here = [node for node in named if getattr(node, "lineno", 0) == line]
    if not here:
        return
    uses, function = uses or here, file.around(here[0], ast.FunctionDef)
    if function and takes_self(function) and name in _members(program, file, function):
        is_local = not _is_unbound(file, here[0])
        if is_local:
            yield _with_self(file, name, [node for node in here if is_read(node)])
        yield _with_self(file, name, _named(function, ast.Name, name), is_guess=is_local)
    yield from _imports(program, file, name)
    bindings = _bindings_in_scope(file, here[0])
    # A name that is given a value and never read may be the one that is misspelt.
    unused = (name_of(node) for node in bindings if not program.reads[name_of(node)])
    for unread in near(name, unused):
        if program.familiarity(name) >= program.familiarity(unread):
            yield from _respelt(file, [node for node in bindings if name_of(node) == unread], [name])
    stars = [node.module or "" for node in file.every(ast.ImportFrom) if is_star_import(node)]
    known = [*map(name_of, bindings), *dir(builtins), *(n for star in stars for n in _exports(program, star))]
    yield from _respelt(file, uses, known)
    if name.lower() in _OTHER_LANGUAGES:
        yield _renamed(file, uses, _OTHER_LANGUAGES[name.lower()])


def _no_attribute(program: Program, file: ParsedFile, owner: str, name: str) -> Iterator[CandidateEdit]:
    for other in program.files:
        definitions = [
            node for node in other.parents if not is_read(node) and name_of(node) and _is_member(other, node)
        ]
        unread = {name_of(node) for node in definitions if not program.reads[name_of(node)]}
        for wrong in near(name, unread.difference(program.attributes, program.methods)):
            yield from _respelt(other, [node for node in definitions if name_of(node) == wrong], [name])
    built_in = [each for kind in _BUILT_IN_TYPES if kind.__name__ == owner for each in dir(kind)]
    known = built_in or _exports(program, owner) or program.data_members | program.method_members
    uses = [node for node in _named(file.tree, ast.Attribute, name) if is_read(node)]
    # The name may be right for another kind of object, on another line.
    here = [node for node in uses if (file.path, getattr(node, "lineno", 0)) == program.frames[-1]]
    for chosen in (uses, here):
        yield from _respelt(file, chosen, known)


def _misspelt_imports(program: Program, file: ParsedFile) -> Iterator[CandidateEdit]:
    modules = {*sys.stdlib_module_names, *(_module(each) for each in (*program.files, *program.handout))}
    for alias in file.every(ast.alias):
        statement = file.parents[alias]
        home = getattr(statement, "module", None) or alias.name
        top = home.partition(".")[0]
        for wrong, known in ((top, modules), (alias.name, {home, *_exports(program, home)})):
            if wrong in known:
                continue
            for right in near(wrong, known):
                word = re.compile(rf"\b{re.escape(wrong)}\b")
                spans = map(span_of, (statement, *_named(file.tree, ast.Name, wrong)))
                lines = {n: file.lines[n - 1] for first, _, last, _ in spans for n in range(first, last + 1)}
                patch = {number: word.sub(right, line) for number, line in lines.items() if word.search(line)}
                yield CandidateEdit(file.path, patch, f"{wrong} should be spelt {right}.")


def _is_member(file: ParsedFile, node: ast.AST) -> bool:
    is_field = file.around(node, ast.ClassDef) and not file.around(node, ast.FunctionDef)
    return isinstance(node, ast.Attribute) or bool(is_field)


def _misnamed_definitions(program: Program, file: ParsedFile) -> Iterator[CandidateEdit]:
    """``def _init_``, or a graded function or class under nearly its name."""
    owner, _, method = program.failing.partition(".")
    classes = [node for node in file.tree.body if isinstance(node, ast.ClassDef)]
    places = [
        (file.tree.body, owner),
        *(
            (each.body, name)
            for each in classes
            if each.name == owner
            for name in (method, *program.attributes)
        ),
    ]
    places += [
        (each.body, f"__{name}__") for each in classes for name in ("init", "eq", "hash", "lt", "iter")
    ]
    for body, name in places:
        defined = [node for node in body if isinstance(node, (ast.FunctionDef, ast.ClassDef))]
        names = {node.name for node in defined}
        if name in names:
            continue
        for wrong in near(name, names.difference(program.functions)):
            uses = _named(file.tree, ast.Name if body is file.tree.body else ast.Attribute, wrong)
            definitions = [node for node in defined if node.name == wrong]
            yield from (_renamed(file, nodes, name) for nodes in ([*definitions, *uses], definitions))


def _values_never_read(program: Program, file: ParsedFile) -> Iterator[CandidateEdit]:
    """A misspelt or bare name on the left of ``=`` raises nothing there. The value is just lost."""
    for assignment in (*file.every(ast.Assign), *file.every(ast.AnnAssign)):
        target, function = next(ast.iter_child_nodes(assignment)), file.around(assignment, ast.FunctionDef)
        name = name_of(target)
        if not function or not name:
            continue
        if isinstance(target, ast.Attribute):
            if not program.reads[name] and name not in program.attributes:
                yield from _respelt(file, _named(file.tree, ast.Attribute, name), program.data_members)
            continue
        uses, is_parameter = _named(function, ast.Name, name), name in parameters(function)
        if takes_self(function) and name in _members(program, file, function):
            is_kept = any(not is_read(node) for node in _named(function, ast.Attribute, name))
            if (function.name == "__init__" and not is_kept) or not any(map(is_read, uses)):
                for nodes in [[target]] if is_parameter else [uses, [target]]:
                    yield _with_self(file, name, nodes, is_guess=True)
        if not any(map(is_read, uses)):
            yield from _respelt(file, uses, (n.id for n in inside(function, ast.Name) if not is_read(n)))


def _parameters_never_read(file: ParsedFile) -> Iterator[CandidateEdit]:
    """The body may find a global of the name that was meant."""
    for function in file.every(ast.FunctionDef):
        read = {node.id for statement in function.body for node in inside(statement, ast.Name)}
        for parameter in (each for each in function.args.args if each.arg not in read):
            yield from _respelt(file, [parameter], read.difference(parameters(function)))


def _imports(program: Program, file: ParsedFile, name: str) -> Iterator[CandidateEdit]:
    others = list(dict.fromkeys(map(_module, (*program.files, *program.handout))))
    statements = [f"import {name}"] if name in (*others, *sys.stdlib_module_names) else []
    homes = (each for each in (*others, *_LIBRARIES) if each != _module(file))
    # One line that was left out is one slip, however many names it would have brought.
    missing = {node.id for node in file.every(ast.Name) if not hasattr(builtins, node.id)}
    missing -= {
        name_of(node) for node in file.parents if not is_read(node) and not isinstance(node, ast.keyword)
    }
    for home in [home for home in homes if name in _exports(program, home)][:2]:
        statements.append(
            f"from {home} import {', '.join(sorted({name, *missing.intersection(_exports(program, home))}))}"
        )
    heading = [
        node
        for node in file.tree.body
        if not isinstance(node, ast.Expr) and getattr(node, "module", "") != "__future__"
    ]
    if not heading:
        return
    # The import goes after the file's first statement if that is an import too, and otherwise before it.
    first = heading[0]
    for statement in statements:
        if isinstance(first, IMPORTS):
            patch = {last_line(first): f"{file.lines[last_line(first) - 1]}\n{statement}"}
        else:
            patch = {first_line(first): f"{statement}\n{file.lines[first_line(first) - 1]}"}
        yield CandidateEdit(file.path, patch, f"{name} is used, but never imported.")


def _exports(program: Program, module: str) -> list[str]:
    for file in (*program.files, *program.handout):
        if _module(file) == module:
            return [name_of(node) for node in _bindings(file, None) if not isinstance(node, ast.alias)]
    library = vars(import_module(module)) if module in _LIBRARIES else {}
    return list(library.get("__all__") or (name for name in library if not name.startswith("_")))


def _module(file: ParsedFile) -> str:
    return file.path.removesuffix(".py").replace("/", ".")


def _names(program: Program, kind: type[ast.AST]) -> list[str]:
    return [name_of(node) for _, node in program.nodes() if isinstance(node, kind)]


def _named(root: ast.AST, kind: type[ast.AST], name: str) -> list[ast.AST]:
    return [node for node in inside(root, kind) if name_of(node) == name]


def _members(program: Program, file: ParsedFile, method: ast.FunctionDef) -> set[str]:
    """What may follow ``self.`` in this method."""
    owner = file.around(method, ast.ClassDef) or method
    own = (node.attr for node in inside(owner, ast.Attribute) if name_of(node.value) == "self")
    return {*own, *program.data_members, *program.method_members}


def _bindings(file: ParsedFile, function: ast.FunctionDef | None) -> list[ast.AST]:
    """The nodes that give a name its value in a function, or at the top of the file."""
    return [
        node
        for node in ast.walk(function or file.tree)
        if name_of(node)
        and not isinstance(node, (ast.Attribute, ast.keyword))
        and not is_read(node)
        and file.around(node, ast.FunctionDef) is function
        and (function or not file.around(node, ast.ClassDef))
    ]


def _bindings_in_scope(file: ParsedFile, node: ast.AST) -> list[ast.AST]:
    function = file.around(node, ast.FunctionDef)
    return _bindings(file, function) + (_bindings_in_scope(file, function) if function else [])


def _is_unbound(file: ParsedFile, node: ast.AST) -> bool:
    return name_of(node) not in map(name_of, _bindings_in_scope(file, node))


def _with_self(file: ParsedFile, name: str, nodes: list[ast.AST], is_guess: bool = False) -> CandidateEdit:
    patch = spliced(file.lines, [(start_of(node), "self.") for node in nodes])
    return CandidateEdit(file.path, patch, f"{name} belongs to the object, so it is self.{name}.", is_guess)


def _respelt(file: ParsedFile, nodes: list[ast.AST], known: Iterable[str]) -> Iterator[CandidateEdit]:
    """The nodes all have one name. Only the nearest spelling is plain."""
    if not nodes:
        return
    for at, right in enumerate(near(name_of(nodes[0]), known)):
        yield _renamed(file, nodes, right, is_guess=at > 0)


def _renamed(file: ParsedFile, nodes: Iterable[ast.AST], right: str, is_guess: bool = False) -> CandidateEdit:
    nodes = list(nodes)
    patch = spliced(file.lines, [(_name_span(file, node), right) for node in nodes])
    return CandidateEdit(file.path, patch, f"{name_of(nodes[0])} should be spelt {right}.", is_guess)


def _name_span(file: ParsedFile, node: ast.AST) -> Span:
    first, start, last, end = span_of(node)
    name = name_of(node).encode()
    if isinstance(node, (ast.Attribute, ast.alias)):
        return last, end - len(name), last, end
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        line = file.lines[first - 1].encode()
        start = line.find(name, line.find(b" ", start))
    return first, start, first, start + len(name)
