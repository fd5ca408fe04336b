"""Cutting one function out of the reference, with the private helpers that it needs, to be a stand-in.

No other graded function goes with it: the excerpt calls the student's own. Nor do the solution's modules, so
``from board import SIZE`` becomes ``SIZE = _module("board").SIZE``, which ``grader.runner.excerpts`` answers.
"""

import ast
import builtins
import copy
from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from grader.judge.rewriting import rewritten_bytecode
from grader.model.identity_cache import cached_by_identity
from grader.model.messages import Excerpt
from grader.model.module_names import absolute_name, module_name, owner_of
from grader.model.plan import Plan
from grader.source.names import (
    assigned_names,
    bound_names,
    defined_names,
    globals_changed,
    globals_read,
    mentioned_names,
    root_name,
    top_level_names,
)
from grader.source.slicing import Names, needed_statements
from grader.source.statements import (
    DEFINITIONS,
    FUNCTIONS,
    IMPORTS,
    is_main_guard,
    is_star_import,
    one_name_each,
)

# Tests often patch these in the student's module. Other builtins are the real ones, whatever hides them.
_OWN_BUILTINS = vars(builtins).keys() - {"print", "input", "open"}


@dataclass(frozen=True, eq=False)
class _Statement:
    """One at the top level of a module, or else in the graded class ``owner``."""

    module: str
    node: ast.stmt
    owner: ast.ClassDef | None = None


class Excerpts:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        trees = {path: ast.parse(text) for path, text in plan.reference.items()}
        self._trees = {module_name(path): tree for path, tree in trees.items()}
        self._solution = {*self._trees, *map(module_name, plan.withdrawn)}
        self._homes = {wanted.name: module_name(wanted.file) for wanted in plan.outline.wanted}
        self._wanted = set(self._homes)
        self._judged = {owner_of(function) for function in plan.units}
        skeleton = (node for text in plan.outline.skeleton.values() for node in _statements_in(text))
        self._handed_out = self._wanted | {node.name for node in skeleton if isinstance(node, FUNCTIONS)}
        self._top_level = [
            _Statement(module_name(path), node)
            for path in self._imported_first(trees)
            for node in self._without_own_imports(trees[path].body, path)
            if not is_main_guard(node)
        ]
        self._classes = {
            each.node.name: each for each in self._top_level if isinstance(each.node, ast.ClassDef)
        }
        self._members = {name: self._members_of(name) for name in self._classes if name in self._wanted}
        self._fields = {name: _fields(name, members) for name, members in self._members.items()}
        self._builtins = _OWN_BUILTINS - _bound_in([each.node for each in self._top_level]) - self._wanted
        self.cut = lru_cache(maxsize=None)(self._cut)

    def _cut(self, name: str, members: frozenset[str], is_alone: bool, translated: frozenset[str]) -> Excerpt:
        """``name`` is a function or a class, which goes whole unless some of its ``members`` are named.

        One that ``is_alone`` takes along every function and class of the handout that no check judges.
        ``translated`` are the attributes that the domain may have to read for it.
        """
        theirs = (self._judged if is_alone else self._handed_out) - (set() if members else {name})
        top_level = [part for each in self._top_level if (part := _without(each, theirs))]
        helpers = [
            each for owner in theirs & self._members.keys() for each in self._helpers_in(owner, is_alone)
        ]
        chosen = [each for each in self._members.get(name, ()) if members & set(defined_names(each.node))]
        if "__init__" in members and not any(_defines(each, "__init__") for each in chosen):
            chosen += [each for each in self._members.get(name, ()) if _is_field(each)]
        needs = _needs([*top_level, *helpers, *chosen], theirs)
        wanted = set().union(*(needs[each].uses for each in chosen)) if members else {name}
        needed = {*chosen, *needed_statements({"*", *wanted}, needs)}
        watched = {*translated, *(field for fields in self._fields.values() for field in fields)}
        watched |= {key for each in needed.intersection(helpers) for key in defined_names(each.node)}

        pieces = [(each.module, "", each.node) for each in top_level if each in needed]
        for owner, all_members in self._members.items():
            body = [each.node for each in all_members if each in needed]
            if body or (owner == name and members):
                is_generated = owner == name and "__init__" in members and "__init__" not in _bound_in(body)
                pieces.append((self._classes[owner].module, owner, self._class(owner, body, is_generated)))
        definers = {module for module, tree in self._trees.items() if _has_definition(tree, name)}
        homes = (module for module, _, node in pieces if name in bound_names(node))
        return {
            "module": self._homes[name] if self._homes[name] in definers else next(homes, ""),
            "has_namesake": len(definers) > 1,
            "pieces": [
                (
                    module,
                    owner,
                    rewritten_bytecode(node, name, self._builtins, watched, self._plan.limits.is_counted),
                )
                for module, owner, node in pieces
            ],
            "fields": self._fields,
            "state": sorted(self._shared_state([node for _, _, node in pieces])),
            "is_alone": is_alone,
        }

    def _shared_state(self, excerpt: Sequence[ast.stmt]) -> set[str]:
        """The variables of an excerpt that some function changes, and that a function outside it uses."""
        inside = {function.name for function in _functions_in(excerpt)}
        functions = list(_functions_in([each.node for each in self._top_level]))
        changed = set().union(*map(globals_changed, functions))
        used_outside = set().union(*(globals_read(each) for each in functions if each.name not in inside))
        return {name for node in excerpt for name in assigned_names(node)} & changed & used_outside

    def _members_of(self, name: str) -> list[_Statement]:
        """With those that it inherits from a private class of the solution."""
        found = self._classes[name]
        assert isinstance(found.node, ast.ClassDef)
        members = [_Statement(found.module, node, found.node) for node in found.node.body]
        for base in map(root_name, found.node.bases):
            if base != name and base in self._classes.keys() - self._wanted:
                own = _bound_in([each.node for each in members])
                members[:0] = (
                    each for each in self._members_of(base) if own.isdisjoint(bound_names(each.node))
                )
        return members

    def _helpers_in(self, owner: str, is_alone: bool) -> Iterator[_Statement]:
        """The members of a graded class that the student was not asked to write, or that no check judges."""
        units = (unit for function, unit in self._plan.units.items() if owner_of(function) == owner)
        asked = {"__init__"}.union(*(unit.members if is_alone else unit.whole_class for unit in units))
        if owner in self._judged:
            yield from (each for each in self._members[owner] if asked.isdisjoint(bound_names(each.node)))

    def _class(self, name: str, body: list[ast.stmt], is_generated: bool) -> ast.stmt:
        """A graded class with only some members. It keeps its decorators if they write its constructor."""
        part = copy.copy(self._classes[name].node)
        assert isinstance(part, ast.ClassDef)
        part.body = body or [ast.Pass()]
        part.bases = [base for base in part.bases if root_name(base) in self._wanted]
        part.keywords = []
        part.decorator_list = part.decorator_list if is_generated else []
        return part

    def _imported_first(self, trees: dict[str, ast.Module]) -> list[str]:
        """The paths, in the order in which Python would finish running them."""
        paths = {module_name(path): path for path in trees}
        order: list[str] = []

        def visit(module: str) -> None:
            if path := paths.pop(module, None):
                for node in trees[path].body:
                    for each in one_name_each(node) if isinstance(node, IMPORTS) else ():
                        for imported in self._imported(each, path):
                            visit(imported)
                order.append(path)

        for module in list(paths):
            visit(module)
        return order

    def _imported(self, statement: ast.stmt, path: str) -> list[str]:
        """The solution's modules that an import of one name may mean, the longest name first."""
        assert isinstance(statement, IMPORTS)
        name = statement.names[0].name
        if isinstance(statement, ast.Import):
            return [name] if name in self._solution else []
        module = absolute_name("." * statement.level + (statement.module or ""), path)
        return [each for each in (f"{module}.{name}", module) if each in self._solution]

    def _without_own_imports(self, block: Sequence[ast.stmt], path: str) -> list[ast.stmt]:
        """Each import of the solution, at any depth, becomes an assignment."""
        statements: list[ast.stmt] = []
        for node in (part for each in block for part in one_name_each(each)):
            if isinstance(node, IMPORTS) and (modules := self._imported(node, path)):
                statements += ast.parse("\n".join(self._assignments(node, modules[0]))).body
                continue
            for inner in (node, *getattr(node, "handlers", ())):
                for key in ("body", "orelse", "finalbody"):
                    if nested := getattr(inner, key, None):
                        setattr(inner, key, self._without_own_imports(nested, path) or [ast.Pass()])
            statements.append(node)
        return statements

    def _assignments(self, node: ast.Import | ast.ImportFrom, module: str) -> Iterator[str]:
        name, bound = node.names[0].name, bound_names(node)
        if is_star_import(node):
            body = self._trees[module].body if module in self._trees else []
            public = (each for each in sorted(_bound_in(body) - self._wanted) if not each.startswith("_"))
            yield from (f"{each} = _module({module!r}).{each}" for each in public)
        elif isinstance(node, ast.Import):
            yield f"{bound[0]} = _module({module if node.names[0].asname else bound[0]!r})"
        elif module.endswith(f".{name}") and not (node.module or "").endswith(name):
            yield f"{bound[0]} = _module({module!r})"
        elif bound != [name] or name not in self._wanted:
            yield f"{bound[0]} = _module({module!r}).{name}"


excerpts_of = cached_by_identity(Excerpts)


def _statements_in(skeleton: str) -> list[ast.stmt]:
    """A skeleton may have gaps that are no Python yet."""
    try:
        return ast.parse(skeleton).body
    except SyntaxError:
        return []


def _functions_in(block: Sequence[ast.stmt]) -> Iterator[ast.FunctionDef]:
    """With the methods of its classes."""
    for node in block:
        if isinstance(node, ast.FunctionDef):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions_in(node.body)


def _bound_in(block: Sequence[ast.stmt]) -> set[str]:
    return {name for node in block for name in bound_names(node)}


def _has_definition(module: ast.Module, name: str) -> bool:
    return any(name in defined_names(node) for node in module.body)


def _defines(statement: _Statement, name: str) -> bool:
    return name in defined_names(statement.node)


def _is_field(statement: _Statement) -> bool:
    return isinstance(statement.node, ast.AnnAssign)


def _fields(owner: str, members: Sequence[_Statement]) -> list[str]:
    """What its objects hold, the constructor's first, under the names that Python stores them by."""
    found: list[str] = []
    for each in sorted(members, key=lambda each: not _defines(each, "__init__")):
        if isinstance(each.node, ast.AnnAssign):
            found += defined_names(each.node)
        elif isinstance(each.node, FUNCTIONS) and each.node.args.args:
            stores = [
                node
                for node in ast.walk(each.node)
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
                if root_name(node) == each.node.args.args[0].arg and isinstance(node.value, ast.Name)
            ]
            found += (node.attr for node in sorted(stores, key=lambda node: (node.lineno, node.col_offset)))
    return [f"_{owner}{name}" if name.startswith("__") else name for name in dict.fromkeys(found)]


def _without(statement: _Statement, names: Collection[str]) -> _Statement | None:
    """The statement with no definition of these names, even inside an ``if`` or a ``try``."""

    class Remover(ast.NodeTransformer):
        def generic_visit(self, node: ast.AST) -> ast.AST:
            if (defined := defined_names(node)) and all(name in names for name in defined):
                return ast.Pass()
            return node if isinstance(node, DEFINITIONS) else super().generic_visit(node)

    node = Remover().visit(copy.deepcopy(statement.node))
    return None if isinstance(node, ast.Pass) else _Statement(statement.module, node)


def _needs(statements: Sequence[_Statement], theirs: Set[str]) -> dict[_Statement, Names]:
    """All the modules count as one namespace. A member of a class provides its name after a dot.

    No statement is needed for what it does to the names that are ``theirs``, as ``Nim.moves = _moves`` does.
    """
    for each in statements:
        _drop_annotations(each.node)
    found = top_level_names([each.node for each in statements])
    imports = (each.node for each in statements if "_module" in found[each.node].uses)
    modules = {"_module", *(name for node in imports for name in bound_names(node))}
    needs = {}
    for each in statements:
        provides, uses = found[each.node]
        attributes = [node for node in ast.walk(each.node) if isinstance(node, ast.Attribute)]
        uses = {*uses, *(f".{node.attr}" for node in attributes)}
        uses |= {node.attr for node in attributes if modules & mentioned_names(node.value)}
        if each.owner:
            provides = {f".{name}" for name in bound_names(each.node)}
            uses |= {f".{name}" for name in mentioned_names(each.node)}
            uses |= {name for node in each.owner.decorator_list for name in mentioned_names(node)}
        needs[each] = Names(provides - theirs, uses)
    return needs


def _drop_annotations(statement: ast.stmt) -> None:
    """Those of functions, which would only bring more names along."""
    for node in ast.walk(statement):
        if isinstance(node, FUNCTIONS):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
