"""Saying of one student what is written for several: "take a row" becomes "takes a row"."""

import re
from functools import lru_cache

_IRREGULAR = {"are": "is", "aren't": "isn't", "have": "has", "haven't": "hasn't", "don't": "doesn't"}
_UNCHANGED = re.compile(r"can(not)?|could|may|might|must|should|will|would|did|had|forgot|\w+n't|\w+[^e]ed")
_ADVERB = r"(?:always|never|only|still|also|just|sometimes|\w+[^pe]ly|\w+[tvs]ely) "
# The verb that opens the phrase, and any that "and then" or "and so" joins to it.
_VERB = re.compile(rf"((?:^|\band (?:then|so) )(?:{_ADVERB})*)(?!(?:the|an?|its|their|on)\b)([a-z][a-z'-]*)")


@lru_cache(maxsize=1024)
def singular(summary: str) -> str:
    """``summary`` completes "12 students ...", and the answer completes "1 student ..."."""
    return _VERB.sub(lambda match: match[1] + _third_person(match[2]), summary)


def _third_person(verb: str) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    if _UNCHANGED.fullmatch(verb):
        return verb
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")
