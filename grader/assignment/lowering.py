"""Lowering a check that is written in TOML onto the routes that a check in Python compiles to."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from grader.assignment.author_errors import blaming, check_names
from grader.assignment.calls import fields_of, filled
from grader.assignment.check_table import Entry
from grader.assignment.definitions import Case
from grader.assignment.documents import Key
from grader.assignment.importing import describe
from grader.assignment.questions import Recipe, as_json, make_questions
from grader.assignment.reference import Reference, where_is
from grader.assignment.rubric import Rubric
from grader.compare.base import Comparison
from grader.compare.shapes import freeze
from grader.compare.toml_value import TomlValue
from grader.errors import RubricError
from grader.games.judge.keeps_board import KeepsBoard
from grader.games.judge.successors import Successors
from grader.games.judge.tree import Tree
from grader.games.judge.turns import Turns
from grader.model.plan import Check, Json, Route
from grader.runner.values import pack

_CHECK_KEYS = ("title", "points", "function", "hidden", "routes", "also")
_TREE_KEYS = ("aspect", "state", "height", "moves_from", "ended_from")
# Each names checks that must have been run first.
EARLIER = ("needs", "if_failed", "ended_from", "moves_from")

# The kinds that make the student's states themselves, and so need no ``call``: the comparison, the fields
# of a case that the body takes, and the body.
_OF_STATES: dict[str, tuple[Comparison, tuple[str, ...], str]] = {
    "constructor": (KeepsBoard(), ("board",), "def body(game, board):\n    return game.new(board)"),
    "successors": (
        Successors(),
        ("board", "via"),
        "def body(game, board, via=None):\n    return game.reach(via, board)",
    ),
    "turns": (
        Turns(),
        ("board", "player"),
        "def body(game, board, player=None):\n    return game.new(board, player)",
    ),
}


@dataclass(frozen=True)
class CheckDraft:
    """A route as the rubric has it."""

    rubric: Rubric
    id: str
    place: Key
    """Its key under the check's, which is empty for a check with one route."""
    own: dict[str, Any]
    settings: dict[str, Any]
    """Its own, laid over the check's."""

    def key(self, name: str = "") -> Key:
        """Where this setting is written, or would be."""
        is_shared = name in self.settings and name not in self.own
        return ["checks", *self.id.split(".", 1), *(() if is_shared else self.place), *filter(None, [name])]

    def listed(self, name: str) -> list[str]:
        value = self.settings.get(name, [])
        return [value] if isinstance(value, str) else list(value)

    def fault(self, name: str, problem: str) -> RubricError:
        return self.rubric.fault(self.key(name), problem)

    def must_name(self, name: str, what: str, known: Iterable[str]) -> None:
        self.rubric.must_be_among(self.key(name), what, self.listed(name), known)


def drafts_of(rubric: Rubric, entry: Entry) -> list[CheckDraft]:
    """The routes of a check, and its ``also`` last."""
    table = entry.table
    shared = {key: value for key, value in table.items() if key not in _CHECK_KEYS}
    routes: list[tuple[Key, dict[str, Any]]] = [
        (["routes", at], own) for at, own in enumerate(table.get("routes", []))
    ]
    routes = (routes or [([], {})]) + ([(["also"], table["also"])] if "also" in table else [])
    return [CheckDraft(rubric, entry.id, place, own, {**shared, **own}) for place, own in routes]


def lower(
    draft: CheckDraft, entries: Mapping[str, Entry], compiled: Mapping[str, Check], reference: Reference
) -> Route:
    """``compiled`` are the checks before this one."""
    _check_references(draft, entries, reference)
    route, maker = draft.settings, reference.makers[draft.settings["cases"]]
    templates = {"cases": ["{board}"]} if route["kind"] in _OF_STATES else {"call": [route["call"]]}
    templates["stand_ins"] = list(route.get("stand_ins", {}).values()) * ("call" in templates)
    fields = {
        key: [name for text in each for name in _fields(draft, key, text)] for key, each in templates.items()
    }
    asked = list(dict.fromkeys(name for each in fields.values() for name in each))
    fields["shown"] = _fields(draft, "shown", route.get("shown", ""))

    def fault(problem: str) -> RubricError:
        if problem.startswith("the reference"):
            return draft.fault("", problem)
        return draft.fault(
            "call" if "call" in route else "cases",
            f"on a case from {route['cases']}() in cases.py, {problem}",
        )

    cases = _cases(draft, reference, fields)
    if route["kind"] in _OF_STATES:
        comparison, taken, source = _OF_STATES[route["kind"]]
        arguments, shown, named = _for_states(taken), _shown_state(route["kind"], reference), set[str]()
    else:
        call, stand_ins = _code(draft, "call", route["call"], asked, reference), route.get("stand_ins", {})
        stand_ins = {
            name: _code(draft, "stand_ins", text, asked, reference) for name, text in stand_ins.items()
        }
        source = body_of_call(call, stand_ins)
        comparison, arguments = _comparison(route), _for_calls(asked)
        named = set(re.findall(r"\w+", " ".join([call, *stand_ins.values()]).replace("work.Node", "")))

        def shown(case: Case, field: str) -> str:
            return filled(str(case.get("shown") or route.get("shown", route["call"])), case, field)

    recipe = Recipe(
        compile(source, "<rubric>", "exec"),
        "body",
        comparison,
        where_is(maker),
        [name for each in fields.values() for name in each],
        arguments,
        shown,
        # A probe that has ``work`` may leave a case out, and the student's moves may never reach a state.
        lambda case: "work" in named or (case["via"] is not None if "via" in case else "after" in named),
        has_ended=_ended(draft, compiled),
    )
    with blaming(draft.id, reference, fault):
        questions = make_questions(recipe, cases, reference)
    needs = draft.listed("needs")
    if draft.place != ["also"] and not entries[draft.id].table.get("hidden"):
        # Hidden checks run last, so waiting for one would close a route that some right answers depend on.
        needs = [id for id in needs if not entries[id].table.get("hidden")]
    return Route(
        source,
        "body",
        comparison.path(),
        questions,
        comparison.options(),
        route.get("advice", ""),
        needs=tuple(needs),
        if_failed=tuple(draft.listed("if_failed")),
    )


def body_of_call(call: str, stand_ins: Mapping[str, str]) -> str:
    """The code of a route whose ``body`` evaluates this expression."""
    return f"from grader.runner.toml_calls import evaluator\nbody = evaluator({call!r}, {stand_ins!r})"


def _comparison(route: Mapping[str, Any]) -> Comparison:
    if route["kind"] != "tree":
        return TomlValue(route["kind"])
    return Tree(
        route.get("aspect", "whole"),
        route.get("height"),
        route.get("state") != "optional",
        "moves_from" in route,
    )


def _ended(draft: CheckDraft, compiled: Mapping[str, Check]) -> Callable[[Any], bool]:
    """Whether one of the checks under ``ended_from`` is true of a board."""
    routes = [
        route for id in draft.listed("ended_from") if id in compiled for route in compiled[id].every_route
    ]
    ended = {
        freeze(question.board)
        for route in routes
        for question in route.questions
        if question.expected == [True]
    }
    return ended.__contains__


def _for_states(taken: tuple[str, ...]) -> Callable[[Case], dict[str, Json]]:
    return lambda case: {name: pack(as_json(case[name]), repr) for name in taken if name in case}


def _shown_state(kind: str, reference: Reference) -> Callable[[Case, str], str]:
    def shown(case: Case, field: str) -> str:
        player = [case["player"]] if kind == "turns" and case.get("player") is not None else []
        made = case.get("made") if kind == "successors" else None
        return str(made or reference.game.code_for(case["board"], *player))

    return shown


def _for_calls(fields: list[str]) -> Callable[[Case], dict[str, Json]]:
    """Plain values go as they are, and the others as the code that makes them."""

    def arguments(case: Case) -> dict[str, Json]:
        plain = {name: case[name] for name in fields if _is_json(case[name])}
        code = {name: repr(case[name]) for name in fields if name not in plain}
        return {"values": pack(plain, repr), "code": pack(code, repr)}

    return arguments


def _is_json(value: Any) -> bool:
    if type(value) is dict:
        return set(map(type, value)) <= {str} and _is_json(list(value.values()))
    if type(value) is list:
        return all(map(_is_json, value))
    return value is None or type(value) in (str, int, bool, float)


def _check_references(draft: CheckDraft, entries: Mapping[str, Entry], reference: Reference) -> None:
    route, ids = draft.settings, list(entries)
    kind = route.get("kind")
    for name in ("kind", "cases", *(() if kind in _OF_STATES else ("call",))):
        if name not in route:
            raise draft.fault("", f"a check needs {name}, or else a body in checks.py.")
    if kind in _OF_STATES and not reference.game.state:
        raise draft.fault("kind", f"a {kind} check needs state and samples under [game].")
    idle = ("call", "stand_ins") if kind in _OF_STATES else ()
    for name in (*idle, *(() if kind == "tree" else _TREE_KEYS)):
        if name in (draft.own if draft.place else route):
            raise draft.fault(name, f"has no meaning in a {kind} check.")
    for name in EARLIER:
        draft.must_name(name, "check", ids)
        if later := [id for id in draft.listed(name) if ids.index(id) >= ids.index(draft.id)]:
            raise draft.fault(name, f"{later[0]} must stand before {draft.id}, since checks run in order.")
    draft.must_name("leans_on", "check", ids)
    functions = [entry.table["function"] for entry in entries.values() if "function" in entry.table]
    draft.must_name("uses", "graded function", functions)
    draft.must_name("cases", "function in cases.py called", reference.makers)
    defined = [name for module in reference.modules for name in vars(module) if not name.startswith("__")]
    draft.must_name("stand_ins", "name in the reference called", [*defined, *functions])


def _fields(draft: CheckDraft, name: str, template: str) -> list[str]:
    try:
        fields = fields_of(template)
    except ValueError:
        fields = [""]
    if not all(map(str.isidentifier, fields)):
        raise draft.fault(
            name, "braces hold the name of a field, as in {board}. For a brace itself, write two."
        )
    return fields


def _code(draft: CheckDraft, name: str, template: str, fields: list[str], reference: Reference) -> str:
    """``minimax({tree})`` as the child evaluates it, where each field is a variable."""
    code = template.format(**{field: field for field in fields_of(template)}).strip()
    try:
        compile(code, name, "eval")
    except (SyntaxError, ValueError) as error:
        raise draft.fault(name, f"is not a Python expression ({describe(error)}).") from None
    check_names(draft.rubric, reference, draft.key(name), code, fields)
    return code


def _cases(draft: CheckDraft, reference: Reference, fields: dict[str, list[str]]) -> list[Case]:
    name = draft.settings["cases"]
    cases, used = (
        reference.cases(reference.makers[name], name),
        {each for some in fields.values() for each in some},
    )
    for case in cases:
        if not isinstance(case, dict):
            raise RubricError(
                f"{where_is(reference.makers[name])} must give a list of one or more dictionaries."
            )
        for key, needed in () if used <= case.keys() else fields.items():
            draft.rubric.must_be_among(
                draft.key(key), f"field from {name}() in cases.py called", needed, map(str, case)
            )
    return cases
