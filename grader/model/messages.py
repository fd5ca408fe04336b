"""What the judge and a child say to each other. Each message is one line of JSON.

The judge sends a ``Load``, and then any number of ``{"ask": Ask, "cases": Cases}``. A child that looks
for repairs gets only ``Suggest``. Whatever a child sends is a list that starts with a ``Tag``.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Literal, TypedDict

if TYPE_CHECKING:  # a child has no need of plans and results, which are slow to import
    from grader.model.plan import Json

RAISED, NOTHING, VARIED = "raised", "nothing", "varied"
"""What a function did in a test, where that is not one value. NOTHING is None, with no argument changed."""


class Tag(str, Enum):
    AT = "at"
    """While loading: the file and line of the statement that runs next, and whether it is only a demo."""
    FAILED = "failed"
    """While loading: the file and line of a statement that raised, and its ``CrashReport``."""
    DOUBTED = "doubted"
    """While loading: the same for a statement that may have run otherwise than on the student's machine."""
    LOADED = "loaded"
    """A ``DefinitionReport`` for each graded function."""
    VALUE = "value"
    """What the observer saw. Like the next four it answers one case, and ``Notes`` may follow."""
    FAULT = "fault"
    """A sentence that says what is wrong."""
    CRASH = "crash"
    """A ``CrashReport``."""
    SKIPPED = "skipped"
    """The case does not apply to this submission."""
    BLOCKED = "blocked"
    """The name of a stand-in that was needed, and could not answer."""
    USED = "used"
    """The name of a stand-in that the function being asked uses, and whether it may not fit the work."""
    DONE = "done"
    """A ``Summary``, after the last case."""
    INTERNAL = "internal"
    """The child's own code failed."""


class CrashKind(str, Enum):
    """Why the student's code gave no answer."""

    RAISED = "raised"
    """An exception of none of the kinds below."""
    UNWRITTEN = "unwritten"
    SYNTAX = "syntax"
    RECURSION = "recursion"
    INPUT = "input"
    EXIT = "exit"
    SIGNATURE = "signature"
    """A constructor does not take the arguments that a check gave it."""
    OVERWRITTEN = "overwritten"
    """A top-level line put a value in place of a graded function."""
    REBOUND = "rebound"
    ORDER = "order"
    """These two come of running a notebook's cells from top to bottom."""

    # The student's own machine might have let these pass.
    NO_MODULE = "no module"
    NO_FILE = "no file"
    PROCESS = "process"
    REFUSED = "refused"

    # Limits.
    PROCESSOR_TIME = "processor time"
    ENDLESS = "endless"
    """A loop was proved never to end."""
    OVERRUN = "overrun"
    """The time for one move ran out, on the counted clock."""
    WAITING = "waiting"
    MEMORY = "memory"
    OUTPUT = "output"
    FILES = "files"

    # No child reports these. The judge finds them out.
    DECLARED = "declared"
    """The body or the observer failed the case."""
    EXITED = "exited"
    DIED = "died"
    INTERNAL = "internal"


class SourceFile(TypedDict):
    path: str
    module: str
    text: str
    cells: list[int]


class WantedName(TypedDict):
    name: str
    file: str
    spellings: Sequence[str]
    is_value: bool


class CrashReport(TypedDict):
    type: str
    text: str
    kind: CrashKind
    name: str
    """Set when the crash happened earlier, in defining or importing this name."""
    frames: list[tuple[str, int, str, int]]
    """File, line, function, and how often that frame is on the stack."""


def crash_report(kind: CrashKind, text: str = "", type: str = "") -> CrashReport:
    """For a crash that comes of no exception."""
    return {"type": type, "text": text, "kind": kind, "name": "", "frames": []}


class DefinitionReport(TypedDict, total=False):
    state: Literal["written", "stub", "missing", "absent", "unloadable"]
    """``missing`` is for a method that its class lacks, and ``absent`` for a name that is nowhere."""
    at: list[tuple[str, int]]
    crash: CrashReport
    near: list[str]
    """A method of nearly the right name."""
    setbacks: list[tuple[str, int]]
    """The failed and doubted top-level statements that it relies on."""


class Excerpt(TypedDict):
    """A part of the reference, as ``grader.judge.excerpts`` cuts it."""

    module: str
    """The one that defines the function or class."""
    pieces: Sequence[tuple[str, str, str]]
    """For each statement to run: its module, the graded class that it holds members of, and its bytecode."""
    fields: Mapping[str, Sequence[str]]
    """The attributes of each graded class, in the order that its constructor sets them."""
    state: Sequence[str]
    """Its globals that change, and that the rest of the reference uses too."""
    has_namesake: bool
    """Whether another file of the reference defines something else under the same name."""
    is_alone: bool
    """Whether it relies on nothing of the student's but the functions that checks judge."""


class StandInSpec(TypedDict):
    """How to replace one faulty function or class."""

    name: str
    excerpt: Excerpt | None
    """None where there is no reference, or the domain supplies the stand-in."""
    is_supplied: bool
    members: Mapping[str, str]
    """For a class, the members to replace: a "method", a "property", or a "static" or "class" method."""
    is_whole: bool
    """Whether the reference's class takes the place of the student's, and not only those members."""
    parameters: int
    """How many the reference takes, or -1 for any number."""
    keep_own: bool
    """Whether the student's own constructor may run first, to set what else their methods rely on."""
    settings: Json
    """For the domain."""
    collection: str
    """The type in which the student's own function gave its items, where any type is right."""


class Load(TypedDict):
    sources: list[SourceFile]
    data: Mapping[str, str]
    """Other files, in base 64."""
    homes: Mapping[str, str]
    aliases: Mapping[str, str]
    wanted: list[WantedName]
    withdrawn: Sequence[str]
    functions: list[str]
    helpers: Mapping[str, str]
    """The bytecode of the given files and the probes."""
    probes: list[str]
    domain: Mapping[str, Json]
    adapter: str
    """Bytecode, or nothing."""
    renamed: Mapping[str, str]
    stopped: list[tuple[str, int, CrashReport]]
    """Top-level statements that ended an earlier child, and must not run again."""
    demo_seconds: float
    is_counted: bool
    """Whether the work runs on the counted clock. The helpers are then packed to do so too."""
    stand_ins: Sequence[StandInSpec]
    """With any of these the child is sealed: see ``grader.judge.sealing``."""


Rewrite = tuple[str, Sequence[tuple[int, str]]]
"""A file, and new text for some of its lines."""


class EditTrial(TypedDict):
    """Asks for every case to be run under each of some edits in turn."""

    edits: Sequence[Rewrite]
    """One with no lines leaves the work as it is, and asks which lines each case runs."""
    steps: int
    """How many lines and calls a case may take."""


Cases = Sequence[tuple[Mapping[str, "Json"], Mapping[str, "Json"]]]
"""The arguments and the settings of each question."""


class Ask(TypedDict):
    code: str
    """Bytecode."""
    body: str
    observer: str
    """A function, as ``module:name``."""
    counted: list[str]
    """The functions whose calls are to be counted."""
    move_seconds: float | None
    """For each case, if the body takes ``time_left``."""
    function: str
    names: Mapping[str, str]
    trace: bool
    loop: tuple[str, int] | None
    """The file and line of a loop. The child exits if that proves to be endless."""
    trial: EditTrial | None


class Notes(TypedDict, total=False):
    calls: dict[str, int]
    returned: list[tuple[str, int]]
    """The file and line of the ``return`` that gave the answer."""
    steps: int
    ran: list[tuple[str, int]]
    """The student's lines that the case ran."""
    refused: bool
    """The student's code caught an error that came from the sandbox."""
    advice: str
    """For a crash, from the domain."""
    label: str
    """For a fault, what the observer that declared it calls that kind of fault."""


class Summary(TypedDict):
    names: dict[str, str]
    """The attribute names that the student chose in place of the documented ones."""


class Suggest(TypedDict):
    """Asks for edits that may repair a function. The repair's ``Program`` explains the fields."""

    sources: list[SourceFile]
    handout: Mapping[str, str]
    functions: list[str]
    sound: list[str]
    failing: str
    symptom: str
    frames: list[tuple[str, int]]
    methods: list[str]
    attributes: list[str]
    weights: list[tuple[str, int, float]]
    """For a mistake of logic, the lines to edit and how suspect each is. Empty for a slip."""
    tier: int
    most: int


Suggestion = tuple[str, list[tuple[int, str]], str, bool]
"""A ``Rewrite``, the sentence for the student, and whether it is a guess."""
