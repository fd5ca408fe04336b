"""Which names in a plain folder are versions of one student's work: ``ann``, ``ann (1)``, ``ann_v2``."""

import re
from collections import Counter
from collections.abc import Collection

from grader.model.module_names import top_name
from grader.model.submission import Outline

_WORDS = (
    "copy|final|new|newest|old|latest|fixed|fix|updated?|revised|corrected|edited|draft|backup|bak|late"
    "|resubmit|resubmitted|resubmission|redo|kopie|copie|copia"
)
_NUMBERED = "v|ver|version|rev|attempt|try"
_COPY_OF = re.compile(r"\A(?:copy of )+", re.IGNORECASE)
_NUMBER = re.compile(r"[ _.-]+\d{1,2}\Z")
# More than this are a class whose files were saved under one name: "submission (1)" to "submission (30)".
_MOST_VERSIONS = 10


def owners(stems: Collection[str], outline: Outline) -> dict[str, str]:
    """For each name, the same name for all that seem to be one student's."""
    bare = {stem: without_version(stem, outline) for stem in stems}
    spellings = {name.casefold(): name for name in bare.values()}
    spellings |= {stem.casefold(): stem for stem, name in bare.items() if stem == name}
    found = {}
    for stem, name in bare.items():
        # ann_2 is a version only beside ann. By themselves, student_1 and student_2 are two people.
        if (unnumbered := _NUMBER.sub("", name)).casefold() in spellings:
            name = unnumbered
        found[stem] = name if bare.get(name) == name else spellings[name.casefold()]
    counts = Counter(found.values())
    return {stem: name if 1 < counts[name] <= _MOST_VERSIONS else stem for stem, name in found.items()}


def without_version(stem: str, outline: Outline) -> str:
    """Less what people and programs add to tell copies apart, and less the name of an assignment's file."""
    words = "|".join([_WORDS, *(re.escape(top_name(file)) for file in outline.skeleton)])
    word = rf"(?i:(?:{words})(?:[ _-]?\d{{1,2}})?|(?:{_NUMBERED})[ _-]?\d{{1,2}}(?:\.\d)?)"
    ending = re.compile(
        rf"(?: ?\((?:\d+|{word})\)|[ _.-]+(?:{word}|\d{{4}}-\d\d-\d\d)|(?<=[a-z])(?=[A-Z]){word})\Z"
    )
    name = _COPY_OF.sub("", stem)[:255]
    while (shorter := ending.sub("", name)) not in ("", name):
        name = shorter
    return name or stem
