"""Putting right functions in place of a student's faulty ones.

Each takes its place as soon as the student's own is defined, so whatever the top level works out from it is
right too. With no excerpt of the reference, as in the self-check, a stand-in only says that it was needed.
"""

import abc
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from grader.model.domain import InChild
from grader.model.messages import Load, StandInSpec
from grader.model.module_names import owner_of
from grader.runner.attributes import MISSING
from grader.runner.excerpts import Excerpts, Globals
from grader.runner.forwarding import Forwarding, Later, function_in, redirect
from grader.runner.importer import Importer, Placeholder
from grader.runner.layouts import Layouts
from grader.runner.repeatable import number_instances
from grader.runner.signals import Blocked, Undefined
from grader.runner.work import Work

_NO_DOMAIN = InChild(None, {}, None)


class StandIns:
    def __init__(self, request: Load, importer: Importer, announce: Callable[[str, bool], None]) -> None:
        """``announce`` tells the judge that a stand-in is in use, and whether it may not fit the work."""
        self._specs, self._importer, self._announce = request["stand_ins"], importer, announce
        self._spellings = {each["name"]: [each["name"], *each["spellings"]] for each in request["wanted"]}
        self._homes = request["homes"]
        self._judged = {owner_of(function) for function in request["functions"]} & self._spellings.keys()
        self._work: Work | None = None
        self._function = ""
        self._excerpts: dict[int, Excerpts] = {}
        self._right_ones: list[Later] = []
        self._placed: dict[tuple[str, int], Any] = {}
        """All that is ours, by the name of its stand-in and its id."""
        self._unwritten: set[str] = set()
        self._announced: set[tuple[str, bool]] = set()
        self._used_in_loading: set[tuple[str, bool]] = set()
        if self._specs:
            importer.after_statement = self._put_in_module

    def begin(self, work: Work, function: str) -> None:
        """Start on a function. The judge must learn which stand-ins this one uses, whatever came before."""
        if function == self._function or not self._specs:
            return
        if self._work is None:
            self._work, self._used_in_loading = work, self._announced
            self._put_in_work(work)
        self._function, self._announced = function, set()
        work.uses_stand_ins = False
        for name, is_misfit in sorted(self._used_in_loading):
            self._note_use(name, is_misfit)
        judged = work.spelling(owner_of(function))
        for spec in self._specs:
            faulty = work.spelling(owner_of(spec["name"]))
            if not spec["excerpt"] and faulty in self._importer.setbacks.called_in_advance(judged) - {judged}:
                # This one came after loading, when its callers' tables were already filled.
                self._note_use(spec["name"], is_misfit=True)

    def _note_use(self, name: str, is_misfit: bool = False) -> None:
        if (name, is_misfit) in self._announced:
            return
        self._announced.add((name, is_misfit))
        if self._work:
            self._work.uses_stand_ins = True
            excerpt = next(spec["excerpt"] for spec in self._specs if spec["name"] == name)
            is_apart = excerpt and any(each.keeps_apart(excerpt) for each in self._excerpts.values())
            self._announce(name, is_misfit or bool(is_apart))

    def _note_other_fields(self, owner: str) -> None:
        """A right method cannot be sure of working with a judged one that keeps other data in the object."""
        for spec in self._specs if owner == owner_of(self._function) else ():
            if owner_of(spec["name"]) == owner and (spec["name"], False) in self._announced:
                self._note_use(spec["name"], is_misfit=True)

    def _put_in_module(self, module: str, names: Globals) -> None:
        for spec in (each for each in self._specs if self._belongs_in(each, module)):
            owner = owner_of(spec["name"])
            for spelling in self._spellings[owner]:
                if spelling in names and (callable(names[spelling]) or owner in self._importer.values):
                    names[spelling] = self._in_place_of(names[spelling], spec, names)
            # A program starts from nothing on each run.
            if owner in self._unwritten and owner not in names:
                names[owner] = self._in_place_of(MISSING, spec, names)

    def _belongs_in(self, spec: StandInSpec, module: str) -> bool:
        """Students paste a function into several files, so all are replaced, unless the name has two uses."""
        if not spec["excerpt"]:
            return False
        return not spec["excerpt"]["has_namesake"] or module == self._homes.get(owner_of(spec["name"]))

    def _put_in_work(self, work: Work) -> None:
        """Those that loading left out, since the student has no such name or there is no excerpt."""
        for spec in self._specs:
            owner = owner_of(spec["name"])
            if supplied := work.domain.stand_in(spec, partial(self._note_use, spec["name"])):
                work.replace(owner, supplied)
                continue
            own, home = self._find(owner, {}), work.home_of(owner)
            if own is MISSING:
                self._unwritten.add(owner)
            if (stand_in := self._in_place_of(own, spec, home)) is not own:
                work.replace(owner, stand_in)
        # Which globals are shared must be settled before a test patches any.
        for right in self._right_ones:
            with suppress(Blocked):
                right()
        for excerpts in self._excerpts.values():
            excerpts.share()

    def _find(self, name: str, home: Globals) -> Any:
        """What the student's work has under a name, in any file and accepted spelling."""
        work = self._work
        if name in home and (work is None or work.spelling(name) == name):
            return home[name]
        if work and work.is_wanted(name):
            with suppress(Undefined):
                return work[name]
        places = (vars(module) for module in self._importer.modules)
        found = (
            names[each] for names in places for each in self._spellings.get(name, [name]) if each in names
        )
        return next(found, MISSING)

    def _domain(self) -> InChild:
        """While the work is loading there is none yet."""
        return self._work.domain if self._work else _NO_DOMAIN

    def _in_place_of(self, own: Any, spec: StandInSpec, home: Globals) -> Any:
        """What the name should hold. Members are set on the student's own class, which stays."""
        name = spec["name"]
        if self._is_ours(spec, own):
            return own
        if own is MISSING or isinstance(own, Placeholder):
            own = None
        if spec["members"] and not spec["is_whole"]:
            kind = own if isinstance(own, type) else _bare_class(spec)
            # A later line may have set a method again.
            if not all(self._is_ours(spec, vars(kind).get(member)) for member in spec["members"]):
                self._put_members(kind, spec, self._later(spec, home))
            return kind
        if spec["is_whole"]:
            placed = self._whole(spec, self._later(spec, home))
        else:
            placed = self._forwarding(spec).function(own, self._later(spec, home))
            others = (home.get(each) for other in self._judged - {name} for each in self._spellings[other])
            if own is not None and not any(function_in(each) is function_in(own) for each in others):
                redirect(own, placed, self._importer.files)
        self._placed[name, id(placed)] = placed
        return placed

    def _is_ours(self, spec: StandInSpec, thing: Any) -> bool:
        return (spec["name"], id(thing)) in self._placed

    def _forwarding(self, spec: StandInSpec) -> Forwarding:
        on_use = partial(self._note_use, spec["name"])
        return Forwarding(spec, on_use, partial(on_use, is_misfit=True), self._domain)

    def _later(self, spec: StandInSpec, home: Globals) -> Later:
        """An excerpt may build on what the student defines further down."""
        if id(home) not in self._excerpts:
            layouts = Layouts(lambda name: self._find(name, home), self._domain, self._note_other_fields)
            self._excerpts[id(home)] = Excerpts(home, self._judged, self._find, layouts)

        @cache
        def right() -> Any:
            if spec["excerpt"]:
                with suppress(Exception):
                    return self._excerpts[id(home)].run(owner_of(spec["name"]), spec["excerpt"])
            raise Blocked(spec["name"])

        self._right_ones.append(right)
        return right

    def _whole(self, spec: StandInSpec, right: Later) -> Any:
        try:
            whole = right()
        except Blocked:
            self._put_members(whole := _bare_class(spec), spec, right)
            return whole
        if not spec["members"]:
            self._note_use(spec["name"])  # a constant or an exception is used without being called
            return whole
        number_instances(whole)
        untouched = SimpleNamespace(**{name: inspect.getattr_static(whole, name) for name in spec["members"]})
        self._put_members(whole, spec, lambda: untouched)
        return whole

    def _put_members(self, kind: type, spec: StandInSpec, holder: Later) -> None:
        forwarding = self._forwarding(spec)
        for name in spec["members"]:
            own = None if spec["is_whole"] else vars(kind).get(name)
            if not self._is_ours(spec, own):
                setattr(kind, name, placed := forwarding.member(name, own, holder))
                self._placed[spec["name"], id(placed)] = placed
        if not spec["members"].keys().isdisjoint(getattr(kind, "__abstractmethods__", ())):
            # Without this method no object could be made, so it is used even where it is never called.
            self._note_use(spec["name"])
            _update_abstract_methods(kind)


def _update_abstract_methods(kind: type) -> None:
    abc.update_abstractmethods(kind)
    heirs: list[type] = kind.__subclasses__()
    for heir in heirs:
        _update_abstract_methods(heir)


def _bare_class(spec: StandInSpec) -> type:
    kind = type(owner_of(spec["name"]), (), {})
    number_instances(kind)
    return kind
