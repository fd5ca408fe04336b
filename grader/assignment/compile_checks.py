"""Compiling a rubric's checks, and catching what a schema cannot: a name that refers to nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from grader.assignment.author_errors import check_game
from grader.assignment.check_table import Entry, check_table, counted_ids
from grader.assignment.lowering import EARLIER, drafts_of, lower
from grader.assignment.python_checks import compile_asking
from grader.assignment.reference import Reference
from grader.assignment.rubric import Rubric, checks_in
from grader.assignment.spelling import nearest, suggestion
from grader.errors import RubricError
from grader.model.plan import Check, Limits, Route
from grader.model.text import one_line
from grader.suites.checks import compile_test, family_of, title_of
from grader.suites.survey import FoundTest


@dataclass(frozen=True)
class Compiled:
    checks: tuple[Check, ...]
    every_id: tuple[str, ...]
    """With the dropped checks."""
    files: frozenset[str]
    """Those that students write: each has a check that counts, or has none at all and is used by one."""
    withdrawn: frozenset[str]
    """Those whose checks have all been dropped."""


def compile_checks(rubric: Rubric, reference: Reference, tests: Sequence[FoundTest]) -> Compiled:
    entries = check_table(rubric, reference, tests)
    counted, every_id = counted_ids(rubric, entries), tuple(entries)
    # Unlike another dropped check, a dropped test never runs: it would take its source into the self-check.
    entries = {id: entry for id, entry in entries.items() if id in counted or not entry.test}
    check_game(rubric, reference)
    files = {id: rubric.home_of(entry.owner) for id, entry in entries.items()}
    still_set = {files[id] for id in counted}
    withdrawn = set(files.values()) - still_set - {None}
    _fall_back_without(withdrawn, rubric, entries)
    needed, wanted = _running(rubric, entries, counted, {id for id in entries if files[id] in still_set})
    checks: dict[str, Check] = {}
    for id in filter(wanted.__contains__, entries):
        reference.work.touched.clear()
        try:
            if entries[id].test:
                checks[id] = _test_check(rubric, entries, reference, id)
            else:
                checks[id] = _check(rubric, entries, checks, reference, id, id in counted)
        except RubricError:
            if id in needed:
                raise
            continue  # it may have been dropped because it does not fit this course's reference
        used = {rubric.home_of(name): name for name in reference.work.touched}
        if id in counted and entries[id].definition and (gone := withdrawn & used.keys()):
            name = used[min(filter(None, gone))]
            raise rubric.fault(
                ["drop"], f"the check {id} uses {name}, but every check of its file is dropped."
            )
        still_set |= used.keys() - withdrawn if id in counted else set()
        if test := entries[id].test:
            still_set |= {f"{module}.py" for module in test.modules} - withdrawn
    if not any(check.points for check in checks.values() if check.counted):
        raise rubric.fault(["checks"], "no check is worth any points.")
    written, gone_files = (frozenset(filter(None, each)) for each in (still_set, withdrawn))
    return Compiled(tuple(checks.values()), every_id, written, gone_files)


def _fall_back_without(withdrawn: set[str | None], rubric: Rubric, entries: Mapping[str, Entry]) -> None:
    """A check in Python builds on the files before its own. Its TOML form has routes that do without them."""
    order = list(rubric.data["files"])
    first = min((order.index(file) for file in withdrawn), default=len(order))
    for entry in entries.values():
        if "kind" in entry.table and rubric.home_of(entry.owner) in order[first:]:
            entry.definition = None


def _running(
    rubric: Rubric, entries: Mapping[str, Entry], counted: list[str], handed_out: set[str]
) -> tuple[set[str], set[str]]:
    """The checks that must run, and those together with the ones that should.

    A dropped check still runs, for no points, to learn whether a function that later checks use is sound.
    """
    needed, helpful, is_before_python = set(counted), set(), False
    for id, entry in reversed([*entries.items()]):
        if id in needed and not entry.definition and not entry.test and "function" in entry.table:
            named = (
                name for draft in drafts_of(rubric, entry) for key in EARLIER for name in draft.listed(key)
            )
            needed.update(handed_out.intersection(named))
        if is_before_python and id in handed_out:
            helpful.add(id)
        is_before_python |= id in counted and entry.definition is not None
    return needed, needed | helpful


def _check(
    rubric: Rubric,
    entries: Mapping[str, Entry],
    before: Mapping[str, Check],
    reference: Reference,
    id: str,
    counted: bool,
) -> Check:
    entry = entries[id]
    table, definition = entry.table, entry.definition
    _validate(rubric, entries, entry, reference)
    if definition:
        askings = filter(None, (definition.asking, definition.further))
        routes = [compile_asking(entry, asking, reference) for asking in askings]
        shares_crashes = definition.asking.compare.shares_crashes
    else:
        drafts = drafts_of(rubric, entry)
        routes = [lower(draft, entries, before, reference) for draft in drafts]
        # Leaning on a check of another function is what the marking rule does for every check.
        shares_crashes = any(
            entries[other].table.get("function") == table["function"]
            for other in drafts[0].listed("leans_on")
        )
    also = routes.pop() if (definition.further if definition else "also" in table) else None
    return Check(
        id=id,
        part=id.partition(".")[0],
        title=table["title"],
        points=Decimal(str(table["points"])),
        function=table["function"],
        routes=tuple(routes),
        also=also,
        hidden=table.get("hidden", False),
        counted=counted,
        all_or_nothing=bool(definition and definition.all_or_nothing),
        shares_crashes=shares_crashes,
        corners=_corners(entry, reference),
    )


def _corners(entry: Entry, reference: Reference) -> Route | None:
    """Inherited corners are left out where a course has cases of its own, or rules that they do not fit."""
    if not entry.definition or not entry.definition.last:
        return None
    usual = entry.definition.asking.cases
    if reference.maker(usual) is not usual:
        return None
    try:
        return compile_asking(entry, entry.definition.last, reference)
    except RubricError:
        if entry.layer is reference.layers[-1]:
            raise
        return None


def _test_check(rubric: Rubric, entries: Mapping[str, Entry], reference: Reference, id: str) -> Check:
    table, test = entries[id].table, entries[id].test
    assert test
    if test.problem:
        name = test.name.partition("::")[2]
        raise RubricError(one_line(f"{test.path}: {name} fails on the solution: {test.problem}", 600))
    _validate(rubric, entries, entries[id], reference)
    tests = {other: entry.test for other, entry in entries.items() if entry.test}
    family = [other for other, each in tests.items() if family_of(each) == family_of(test)]
    title, hidden = table["title"], table.get("hidden", False)
    if hidden and (shown := [other for other in family if not entries[other].table.get("hidden")]):
        problem = f"{shown[0]} has the same source and would give it away. Hide both, or make two tests."
        raise rubric.fault(["checks", *id.split(".", 1), "hidden"], problem)
    if hidden and test.parameters:
        # Students see a hidden check's id and title, so its parameters give way to a number.
        number = family.index(id) + 1
        title = checks_in(rubric.data).get(id, {}).get("title") or title_of(test, number)
        id = f"{id.partition('[')[0]}[{number}]"
    seconds = rubric.data.get("limits", {}).get("cpu_seconds", Limits.cpu_seconds)
    route = compile_test(test, table, [*tests.values()], seconds)
    return Check(
        id,
        id.partition(".")[0],
        title,
        Decimal(str(table["points"])),
        table["function"],
        (route,),
        hidden=hidden,
    )


def _validate(rubric: Rubric, entries: Mapping[str, Entry], entry: Entry, reference: Reference) -> None:
    id, table, key = entry.id, entry.table, ["checks", *entry.id.split(".", 1)]

    def fault(name: str, problem: str) -> RubricError:
        if entry.definition and not any(document.has([*key, name]) for document in rubric.documents):
            code = entry.definition.asking.body.__code__
            return RubricError(f"{code.co_filename}, line {code.co_firstlineno}: the check {id}: {problem}")
        return rubric.fault([*key, name] if name in table else key, problem)

    if missing := [name for name in ("title", "points", "function") if name not in table]:
        whole = [other for other, each in entries.items() if "function" in each.table and other != id]
        is_change = (
            len(rubric.documents) > 1 or any(each.definition or each.test for each in entries.values())
        ) and "function" in missing
        if is_change and ("title" in missing or nearest(id, whole, 0.8)):
            rubric.must_be_among(key, "check", [id], whole)
        raise fault(missing[0], f"a check needs {' and '.join(missing)}.")
    if not all(id.split(".", 1)):
        raise rubric.fault(key, "a check is named [checks.PART.NAME].")
    if (points := Decimal(str(table["points"]))) != round(points, 4):
        raise fault("points", "points may have at most four decimal places.")
    owner, _, method = table["function"].partition(".")
    if owner not in rubric.wanted:
        raise fault(
            "function", f"there is no name under [files] called {owner!r}. {suggestion(owner, rubric.wanted)}"
        )
    own = getattr(reference.work[owner], "__dict__", ())
    methods = [name for name in dir(reference.work[owner]) if not name.startswith("__") or name in own]
    if method and method not in methods:
        raise fault(
            "function",
            f"there is no method of the reference's {owner} called {method!r}. {suggestion(method, methods)}",
        )
