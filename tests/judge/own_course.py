"""Assignments written for one test: a solution and a checks.py, with no game in them."""

import ast
import textwrap

import grader
from tests.authoring.small import write


def assignment(root, solution, checks, rubric=""):
    """The skeleton is the solution with every body taken out."""
    solution = textwrap.dedent(solution)
    tree = ast.parse(solution)
    names = [node.name for node in tree.body if hasattr(node, "name")]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body = ast.parse("raise NotImplementedError").body
    files = {
        "rubrics/own.toml": f'format = 2\n[files]\n"work.py" = {names}\n{rubric}',
        "reference/own/work.py": solution,
        "reference/own/checks.py": "from grader.checks import *\n" + textwrap.dedent(checks),
        "student_template/own/work.py": ast.unparse(tree),
    }
    write(root, files)
    return root / "rubrics/own.toml"


class Course:
    def __init__(self, root, solution, checks, rubric="", repairs=False):
        self.rubric, self.solution = assignment(root, solution, checks, rubric), textwrap.dedent(solution)
        self.grader = grader.open_grader(self.rubric, repairs=repairs)

    def text(self, *edits):
        text = self.solution
        for old, new in edits:
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        return text

    def grade(self, *edits):
        result = self.grader.grade_files({"work.py": self.text(*edits).encode()})
        assert result.score is not None, result.notes
        return result

    def close(self):
        self.grader.close()
