"""All that an assignment's ``cases.py`` may import from the grader. These names will not change."""

from typing import Any

from grader.games.child.toys import Toy, toy_tree
from grader.games.planning.toy_tables import toy_tables

Case = dict[str, Any]

__all__ = ["Case", "Toy", "toy_tables", "toy_tree"]
