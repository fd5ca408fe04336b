"""What the HTML pages share: the Jinja environment, and styles and scripts set into the page itself."""

import base64
import hashlib
import os
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FunctionLoader, StrictUndefined, Template

from grader.model.result import Adjustment, points
from grader.model.text import printable
from grader.reports.diffs import diff_lines, repair_title
from grader.reports.drawings import store_height, tree_layout
from grader.reports.statuses import STATUS_LABELS
from grader.reports.tallies import ENDS, ladder
from grader.reports.text import same_fault


@dataclass(frozen=True)
class PageAssets:
    style: str
    script: str
    policy: str
    """Lets the page run exactly this style and script, and fetch nothing."""


@cache
def template(name: str) -> Template:
    return environment().get_template(name)


@cache
def assets(styles: tuple[str, ...], script: str | None = None) -> PageAssets:
    style = "".join(map(_read, styles))
    code = _read(script) if script else ""
    rules = ["default-src 'none'", f"style-src {_digest(style)}", "base-uri 'none'", "form-action 'none'"]
    if script:
        rules.append(f"script-src {_digest(code)}")
    return PageAssets(style, code, "; ".join(rules))


@cache
def environment() -> Environment:
    made = Environment(
        loader=FunctionLoader(_read),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_bytecode_cache(),
    )
    made.filters.update(
        moment=_moment, status=STATUS_LABELS.get, signed=_signed, adjustment_words=_adjustment_words
    )
    made.filters.update(diff_lines=diff_lines, repair_title=repair_title, same_fault=same_fault)
    made.filters.update(store_height=store_height, tree_layout=tree_layout, ladder=ladder)
    made.globals.update(ENDS=ENDS)
    return made


def _bytecode_cache() -> FileSystemBytecodeCache | None:
    """Compiled templates are kept beside Python's own bytecode, where that can be written."""
    folder = Path(__file__).with_name("__pycache__")
    if not os.access(folder, os.W_OK):
        return None
    # The options above are compiled into each template, so a change to this file starts a new cache.
    return FileSystemBytecodeCache(str(folder), f"%s.{Path(__file__).stat().st_mtime_ns}.jinja")


def _read(name: str) -> str:
    return files("grader.reports").joinpath("templates").joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _shown(value: object) -> object:
    """Make text printable and format scores. Jinja calls this on every value that a template prints."""
    if isinstance(value, str) and not hasattr(value, "__html__"):  # Markup is HTML of our own.
        return printable(value)
    return points(value) if isinstance(value, Decimal) else value


def _signed(change: Decimal) -> str:
    return ("\N{MINUS SIGN}" if change < 0 else "+") + points(abs(change))


def _adjustment_words(adjustment: Adjustment) -> str:
    by_staff = "Changed by course staff" if adjustment.change else "Checked by course staff"
    words = {"late": "Late penalty", "slip": "Given back", "manual": "Marked by hand", "override": by_staff}
    return words[adjustment.kind] + (f": {adjustment.reason}" if adjustment.reason else "")


def _moment(iso: str) -> str:
    try:
        moment = datetime.fromisoformat(iso.replace("Z", "+00:00"))
    except ValueError:
        return iso
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}".strip()
