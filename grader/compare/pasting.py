"""Building on a question's call, so that pasting it into Python shows the fault that the grader saw."""

import ast

from grader.model.plan import Question

WIDTH = 80
"""The longest line of code that feedback aims for."""


def around(call: str, template: str, variable: str = "") -> str:
    """The call, and then ``template`` with the call's value in place of each ``@``.

    With ``variable``, the value is first given that name.
    """
    try:
        last = ast.parse(call).body[-1]
    except (SyntaxError, IndexError):
        return template.replace("@", call)  # an author may show words in place of code
    if not isinstance(last, ast.Expr):
        return call
    value = ast.get_source_segment(call, last) or ""
    before = call[: call.rindex(value)]
    if variable:
        return f"{before}{variable} = {value}\n{template.replace('@', variable)}"
    is_tight = not isinstance(last.value, (ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.UnaryOp))
    return before + template.replace("@", value if is_tight else f"({value})")


def afterwards(question: Question, argument: str) -> str:
    """The call, and then a look at this argument. Empty if the plan does not name it."""
    return f"{question.named[argument]}\n{argument}" if argument in question.named else ""


def counting(question: Question, argument: str) -> str:
    """The call, and then how often it called this argument. Empty if the plan does not name it."""
    if argument not in question.named:
        return ""
    assignment, _, call = question.named[argument].partition("\n")
    function = assignment.removeprefix(f"{argument} = ")
    return f"{argument} = Mock(wraps={function})  # counts its calls\n{call}\n{argument}.call_count"
