"""A notebook cell as plain Python, line for line, so that line numbers stay the student's."""

import re

from grader.source.blocks import STRING_OR_COMMENT

_TOKEN = re.compile(rf"{STRING_OR_COMMENT}|\\\n|[()\[\]{{}}\n]", re.DOTALL)
_ESCAPED_LINE = re.compile(r"[^\n\\]*(?:\\.?[^\n\\]*)*", re.DOTALL)
_CELL_MAGIC = re.compile(r"\s*%%(\w+)([^\n]*)")
_PROMPT = re.compile(r"(?:>>>|In \[\d+\]:| *\.\.\.+:|\.\.\.)(?: |$)")
_FIRST_PROMPT = re.compile(r"(?:>>>|In \[\d+\]:) ")
_RUNS_ITS_BODY = frozenset({"time", "timeit", "capture", "prun", "debug", "memit", "python", "python3"})
_IPYTHON = re.compile(
    r"""(?P<indent>[ \t]*)(?:
        (?P<target>[\w.]+(?:[ ]*,[ ]*[\w.]+)*[ ]*=[ ]*)?(?:%(?P<magic>%?\w+)[ ]*|!)
      | \? | [\w.*]+\?\??[ \t]*$
      | (?:pip3?|conda)[ ]+(?:install|uninstall|list|show|freeze)\b
      | (?:cd|ls|cat|mkdir|matplotlib|load_ext|autoreload)[ ]+[\w~"'] | (?:ls|pwd)[ \t]*$
    )""",
    re.VERBOSE | re.MULTILINE,
)
_SCRIPT = re.compile(r"""(?:^|[\s/"'])(\w+)\.(?:py|ipynb)\b""")


def cell_magic(cell: str) -> tuple[str, str]:
    """The name and arguments of the ``%%magic`` that opens a cell, or two empty strings."""
    match = _CELL_MAGIC.match(cell)
    return (match[1], match[2]) if match else ("", "")


def without_cell_magic(cell: str) -> str:
    return cell.replace("%%", "# %%", 1)


def plain_python(cell: str) -> str:
    """What the cell runs as Python. Other magics and shell lines become ``pass`` or comments."""
    name, _ = cell_magic(cell)
    if name and name not in _RUNS_ITS_BODY:
        return "\n".join(f"# {row}" for row in cell.split("\n"))
    text = _without_prompts(_without_margin(without_cell_magic(cell) if name else cell))
    pieces, position = [], 0
    # Only the start of a statement can be a magic: inside brackets or a string, % and != are Python's.
    while position < len(text):
        match = _IPYTHON.match(text, position)
        if not match:
            end = _statement_end(text, position)
            pieces.append(text[position:end])
        elif match["magic"] == "time":
            end = _statement_end(text, match.end())
            timed = text[match.end() : end]
            pieces += [match["indent"], match["target"] or "", timed if timed.strip() else "pass" + timed]
        else:
            rest = _ESCAPED_LINE.match(text, match.end())
            end = rest.end() if rest else match.end()
            shown = text[match.end("indent") : end].replace("\n", "\n# ")
            script = _SCRIPT.search(shown) if match["magic"] == "run" else None
            pieces.append(f"{match['indent']}{f'from {script[1]} import *' if script else 'pass'}  # {shown}")
        position = end
    return "".join(pieces)


def _statement_end(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        first = text[token.start()]
        if first == "\n" and depth <= 0:
            return token.end()
        depth += (first in "([{") - (first in ")]}")
    return len(text)


def _without_margin(cell: str) -> str:
    """IPython takes the first line's indent off the whole cell."""
    rows = cell.split("\n")
    first = next((row for row in rows if row.strip() and not row.lstrip().startswith("#")), "")
    margin = first[: len(first) - len(first.lstrip(" \t"))]
    return "\n".join(row.removeprefix(margin) for row in rows) if margin else cell


def _without_prompts(cell: str) -> str:
    if not _FIRST_PROMPT.match(cell.lstrip("\n")):
        return cell
    return "\n".join(row[match.end() :] if (match := _PROMPT.match(row)) else row for row in cell.split("\n"))
