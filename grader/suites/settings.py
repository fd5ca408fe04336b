"""Reading what a course's pytest.ini, pyproject.toml, tox.ini or setup.cfg tells pytest."""

import configparser
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.assignment.documents import Document, read_text
from grader.errors import RubricError
from grader.model.text import one_line

#: In pytest's order. The first that has settings for it is the only one that counts.
SETTINGS_FILES = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
# What says which functions are tests, where they import from, and whether one has passed. ``discovery.py``
# reads those about files.
_PASSED_ON = (
    "pythonpath",
    "python_classes",
    "python_functions",
    "markers",
    "usefixtures",
    "filterwarnings",
    "xfail_strict",
    "strict_xfail",
    "empty_parameter_set_mark",
    "doctest_optionflags",
)


@dataclass(frozen=True)
class Settings:
    file: str = ""
    """Its name. Empty where there is none."""
    values: Mapping[str, Any] = field(default_factory=dict)

    def words(self, key: str, default: Sequence[str] = ()) -> list[str]:
        """A setting that is a list, such as ``python_files`` or ``pythonpath``."""
        value = self.values.get(key, [*default])
        try:
            return [*map(str, value)] if isinstance(value, list) else shlex.split(str(value))
        except ValueError as error:
            raise RubricError(f"{self.file}: {key} cannot be read: {error}.") from None

    @property
    def options(self) -> list[list[str]]:
        """Each option in ``addopts`` with its values. ``--ignore=old`` and ``--ignore old`` are the same."""
        options: list[list[str]] = []
        for word in self.words("addopts"):
            if word.startswith("--"):
                options.append(word.split("=", 1))
            elif word.startswith("-"):
                options.append([part for part in (word[:2], word[2:].removeprefix("=")) if part])
            elif options:
                options[-1].append(word)
        return options

    def option(self, name: str) -> list[str]:
        """The value of each use of an option in ``addopts``. That of a flag is empty."""
        return ["".join(values[:1]) for each, *values in self.options if each == name]

    def arguments(self, conftests: str) -> list[str]:
        """For pytest in a child, where no plugin is loaded. ``conftests`` is source that may add options."""
        values = {key: self.values[key] for key in _PASSED_ON if key in self.values}
        if strict := values.pop("strict_xfail", values.get("xfail_strict", self.values.get("strict"))):
            values["xfail_strict"] = strict  # the name that every version knows
        arguments = []
        for key, value in values.items():
            text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
            arguments += ["-o", f"{key}={text}"]
        for name, *rest in self.options:
            if name == "--runxfail" or f'"{name}"' in conftests.replace("'", '"'):
                arguments += [f"{name}={rest[0]}" if rest else name]
        return arguments

    @property
    def selecting(self) -> list[str]:
        """The further arguments for listing the tests."""
        return [
            word for name in ("-m", "-k", "--deselect") for each in self.option(name) for word in (name, each)
        ]


def read_settings(*folders: Path) -> Settings:
    """Those of the last folder that has any."""
    for folder in reversed(folders):
        for name in SETTINGS_FILES:
            if (folder / name).is_file() and (values := _values_in(folder / name)) is not None:
                overrides = (each.partition("=") for each in Settings(name, values).option("-o"))
                return Settings(name, values | {key: value for key, _, value in overrides})
    return Settings()


def _values_in(path: Path) -> dict[str, Any] | None:
    """None for a file that is only for other tools."""
    if path.suffix == ".toml":
        table: Any = Document.read(path).data
        for key in ("tool", "pytest") if path.name == "pyproject.toml" else ("pytest",):
            table = table.get(key) if isinstance(table, dict) else None
        values = table.get("ini_options", table) if isinstance(table, dict) else None
    else:
        parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
        try:
            parser.read_string(read_text(path), path.name)
        except configparser.Error as error:
            raise RubricError(one_line(f"{path} cannot be read: {error.message}", 600)) from None
        section = "tool:pytest" if path.name == "setup.cfg" else "pytest"
        values = {key: value or "" for key, value in parser.items(section)} if section in parser else None
    if isinstance(values, dict):
        return values
    return {} if "pytest" in path.name else None
