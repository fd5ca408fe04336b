"""Putting right functions in place of a student's faulty ones.

Each takes its place as soon as the student's own is defined, so whatever the top level works out from it is
right too. With no excerpt of the reference, as in the self-check, a stand-in only says that it was needed.
"""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from grader.model.messages import Load, StandInSpec
from grader.model.module_names import owner_of
from grader.runner.attributes import MISSING, snapshot, stored
from grader.runner.excerpts import Excerpts, Globals, are_of_a_kind
from grader.runner.importer import Importer, Placeholder
from grader.runner.repeatable import number_instances
from grader.runner.signals import Blocked, Fault, Undefined
from grader.runner.work import Work

_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
# A stand-in that is on the stack this often when it overflows is a part of the endless recursion.
_MANY_CALLS = 50


class StandIns:
    def __init__(self, request: Load, importer: Importer, announce: Callable[[str], None]) -> None:
        """``announce`` tells the judge that a stand-in is in use."""
        self._specs, self._importer, self._announce = request["stand_ins"], importer, announce
        self._spellings = {each["name"]: [each["name"], *each["spellings"]] for each in request["wanted"]}
        self._judged = {owner_of(function) for function in request["functions"]}
        self._work: Work | None = None
        self._excerpts: dict[int, Excerpts] = {}
        self._placed: dict[tuple[str, int], Any] = {}
        """By the name of a stand-in and the id of what holds it, which is kept alive here."""
        self._unwritten: set[str] = set()
        self._right_ones: list[Callable[[], Any]] = []
        self._function, self._constructing = "", False
        self._used: set[str] = set()
        self._used_in_loading: set[str] = set()
        self.misfits: set[str] = set()
        """Those that the student's code uses in a way that the reference does not offer."""
        if self._specs:
            importer.after_statement = self._put_in_module

    def begin(self, work: Work, function: str) -> None:
        """Start on a function. The judge must learn which stand-ins this one uses, whatever came before."""
        if function == self._function or not self._specs:
            return
        if self._work is None:
            self._work, self._used_in_loading = work, self._used
            self._put_in_work(work)
        self._function, self._used, self.misfits = function, set(), set()
        work.uses_stand_ins = False
        for name in sorted(self._used_in_loading):
            self._note_use(name)
        judged = work.spelling(owner_of(function))
        for spec in self._specs:
            faulty = work.spelling(owner_of(spec["name"]))
            if not spec["excerpt"] and faulty in self._importer.setbacks.called_in_advance(judged) - {judged}:
                # This one came after loading, when its callers' tables were already filled.
                self._note_use(spec["name"])
                self.misfits.add(spec["name"])

    def _note_use(self, name: str) -> None:
        if name not in self._used:
            self._used.add(name)
            if self._work:
                self._work.uses_stand_ins = True
                self._announce(name)

    def _put_in_module(self, names: Globals) -> None:
        for spec in (each for each in self._specs if each["excerpt"]):
            owner = owner_of(spec["name"])
            for spelling in self._spellings[owner]:
                if spelling in names and (callable(names[spelling]) or owner in self._importer.values):
                    names[spelling] = self._in_place_of(names[spelling], spec, names)
            # A program starts from nothing on each run.
            if owner in self._unwritten and owner not in names:
                names[owner] = self._in_place_of(MISSING, spec, names)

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

    def _translate(self, thing: Any, name: str) -> Any:
        return self._work.domain.translate(thing, name) if self._work else MISSING

    def _in_place_of(self, own: Any, spec: StandInSpec, home: Globals) -> Any:
        """What the name should hold. Members are set on the student's own class, which stays."""
        if (spec["name"], id(own)) in self._placed:
            return own
        is_there = own is not MISSING and not isinstance(own, Placeholder)
        right = self._when_needed(spec, home)
        if spec["is_whole"]:
            placed = self._whole(spec, right)
        elif spec["members"]:
            kind = own if is_there and isinstance(own, type) else _bare_class(spec)
            placed = self._with_members(kind, spec, right)
        else:
            placed = self._forwarder(spec["name"], own if is_there else None, spec, right)
            others = (each for name in self._judged - {spec["name"]} for each in self._spellings[name])
            if is_there and not any(_function_in(home.get(each)) is _function_in(own) for each in others):
                _redirect(own, placed)
        self._placed[spec["name"], id(placed)] = placed
        return placed

    def _when_needed(self, spec: StandInSpec, home: Globals) -> Callable[[], Any]:
        """Gives the reference's version. It may build on what the student defines further down."""
        if id(home) not in self._excerpts:
            self._excerpts[id(home)] = Excerpts(home, self._judged, self._find, self._translate)

        @cache
        def right() -> Any:
            if spec["excerpt"]:
                with suppress(Exception):
                    return self._excerpts[id(home)].run(owner_of(spec["name"]), spec["excerpt"])
            raise Blocked(spec["name"])

        self._right_ones.append(right)
        return right

    def _whole(self, spec: StandInSpec, right: Callable[[], Any]) -> Any:
        try:
            whole = right()
        except Blocked:
            return self._with_members(_bare_class(spec), spec, right)
        if not spec["members"]:
            self._note_use(spec["name"])  # a constant or an exception is used without being called
            return whole
        number_instances(whole)
        untouched = SimpleNamespace(**{name: inspect.getattr_static(whole, name) for name in spec["members"]})
        return self._with_members(whole, spec, lambda: untouched)

    def _with_members(self, kind: type, spec: StandInSpec, right: Callable[[], Any]) -> type:
        for member in spec["members"]:
            own = None if spec["is_whole"] else vars(kind).get(member)
            setattr(kind, member, self._member(spec, member, own, right))
        return kind

    def _member(self, spec: StandInSpec, member: str, own: Any, right: Callable[[], Any]) -> Any:
        """``right`` gives what holds the reference's members."""
        name, kind = f"{owner_of(spec['name'])}.{member}", spec["members"][member]

        def part(*keys: str) -> Callable[[], Any]:
            """The function inside a property or a static method."""

            def find() -> Any:
                found = inspect.getattr_static(right(), member)
                return next((getattr(found, key) for key in keys if hasattr(found, key)), found)

            return cache(find)

        if kind == "property":
            getter = self._forwarder(name, None, spec, part("fget", "func"))
            return property(getter, self._forwarder(name, None, spec, part("fset")))
        function = self._forwarder(name, _function_in(own), spec, part("__func__"))
        if member == "__init__" and own and spec["keep_own"]:
            return self._constructor(own, function)
        return {"static": staticmethod, "class": classmethod}.get(kind, lambda plain: plain)(function)

    def _forwarder(self, name: str, own: Any, spec: StandInSpec, right: Callable[[], Any]) -> Any:
        """A function that is called as the student's own is, and calls the right one."""
        most = spec["parameters"] if name == spec["name"] else -1
        collection = _COLLECTIONS.get(spec["collection"]) if name == spec["name"] else None
        signature = _signature(own)

        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            if spec["name"] not in self._used:
                self._note_use(spec["name"])
            if keywords and signature:
                # The student's own function may call its parameters anything.
                with suppress(TypeError):
                    bound = signature.bind(*arguments, **keywords)
                    arguments, keywords = bound.args, bound.kwargs
            extras = []
            if 0 <= most <= len(arguments) and _takes(signature, len(arguments) + len(keywords), most):
                extras, arguments, keywords = [*arguments[most:], *keywords.values()], arguments[:most], {}
                self.misfits.add(spec["name"])
            try:
                value = right()(*arguments, **keywords)
            except RecursionError as error:
                # The reference's calls the student's other function, and that one calls this.
                vars(error)[name] = vars(error).get(name, 0) + 1
                if vars(error)[name] > _MANY_CALLS:
                    self.misfits.add(spec["name"])
                raise
            if self._work and (extras or spec["settings"]) and name == spec["name"]:
                value = self._work.domain.fit_to_caller(spec, value, arguments, extras)
            return collection(value) if collection and type(value) in _COLLECTIONS.values() else value

        # A caller may use its name, or ``cache_clear``.
        stand_in.__name__ = getattr(own, "__name__", name.rpartition(".")[2])
        vars(stand_in).update({key: getattr(own, key) for key in dir(own) if not key.startswith("_")})
        return stand_in

    def _constructor(self, own: Any, right: Callable[..., None]) -> Callable[..., None]:
        """The student's own constructor first, if it can run. Their methods may need what else it sets."""

        def init(instance: Any, *arguments: Any, **keywords: Any) -> None:
            if not self._constructing:
                self._constructing = True
                try:
                    with suppress(Exception, Fault):
                        own(instance, *_copied(arguments), **keywords)
                finally:
                    self._constructing = False
            theirs = stored(instance)
            right(instance, *arguments, **keywords)
            _keep_types(instance, theirs)

        return init


def _bare_class(spec: StandInSpec) -> type:
    kind = type(owner_of(spec["name"]), (), {})
    number_instances(kind)
    return kind


def _function_in(thing: Any) -> Any:
    return getattr(thing, "__func__", thing)


def _signature(function: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        return None


def _takes(signature: inspect.Signature | None, count: int, most: int) -> bool:
    """Whether a call has more arguments than the reference takes, and the student's own function has them."""
    return signature is not None and most < count <= len(signature.parameters)


def _redirect(own: Any, stand_in: Callable[..., Any]) -> None:
    """Make the student's function itself call the stand-in, since a decorator or an alias may hold it."""

    def forward(*arguments: Any, _to: Any, **keywords: Any) -> Any:
        return _to(*arguments, **keywords)

    if isinstance(own, MethodType):
        # As after ``solve = solver.solve``, where the solver's other methods reach it through ``self``.
        holder = own.__self__ if isinstance(own.__self__, type) else type(own.__self__)
        with suppress(AttributeError, TypeError):
            setattr(holder, own.__name__, staticmethod(stand_in))
        return
    own = inspect.unwrap(own)
    if isinstance(own, FunctionType) and not own.__closure__ and own.__code__.co_filename[:1] != "<":
        own.__code__, own.__defaults__, own.__kwdefaults__ = forward.__code__, None, {"_to": stand_in}


def _copied(arguments: Sequence[Any]) -> list[Any]:
    """A faulty constructor may change the list that it is given."""
    return [argument[:] if type(argument) is list else argument for argument in arguments]


def _keep_types(instance: Any, theirs: dict[str, Any]) -> None:
    """Where the student's constructor stored a tuple for a list, say, their methods may rely on that."""
    for name, right in stored(instance).items():
        held = theirs.get(name, right)
        if type(held) is not type(right) and are_of_a_kind(held, right):
            object.__setattr__(instance, name, type(held)(right))
        elif type(held) is not type(right) and snapshot(held) == snapshot(right):
            object.__setattr__(instance, name, held)
