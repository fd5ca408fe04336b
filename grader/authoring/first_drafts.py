"""The text of what ``grader new --from`` writes for an instructor to edit: rubric, README and checks.py."""

import ast
import json
import math
import re
from collections.abc import Collection, Mapping, Sequence

from grader.authoring.solution_folder import SolutionFolder
from grader.model.module_names import module_name
from grader.model.plan import Limits
from grader.source.dialogue import READING
from grader.source.names import mentioned_names
from grader.suites.checks import with_ids
from grader.suites.judged_function import Function, does_work, functions_in, is_private
from grader.suites.surveyor import FoundTest

# A right answer may be this many times slower than the solution.
_SLOWER = 5

_ABOUT_TESTS = """\
# Each test is a check. It is worth its points here, or else its @weight, or else 1. A line may also set:
#   title = "..."      what students read, in place of the test's docstring or name
#   hidden = true      keep the test out of the self-check, and its details out of the feedback
#   function = "NAME"  what it judges, in place of the function named after the #
#   seconds = 10       its limit of processor time
# To leave a test out, put its id in drop above, as in drop = [{example}]."""

_README = """\
# {name}

## What to write

Replace each `raise NotImplementedError` with your own code. Keep the names and the parameters as they are.

{files}

## Check your work

Run this in the folder, as often as you like. It needs Python 3.10 or later{needs}.

    python check.pyz

It tells you the one thing to fix next. `python check.pyz --zip` writes the file to hand in.
"""

_CHECKS = '''\
"""What the grader asks. Each body runs on the solution to get the right answer, and then on a student's code.

Fill in each list of cases, smallest first, and delete any check that you do not want. A case is the body's
one argument after ``student``, or for several a tuple: cases=[(2, 3), (0, -1)]. With none it is ().
Answers must be equal, unless a check says otherwise: compare=AnyOrder(), Close(), OneOf(...) or Raises().
"""

from grader.checks import check
'''

_PROGRAM = """

# Each case is what is typed: cases=["5", "3\\n4"], with \\n between its lines.
@check("{file} prints what it should", id="{name}.output", points=1, cases=[])
def run_{name}(student, typed):
    return student["{file}"].run(typed)
"""


def rubric_text(
    name: str,
    folder: SolutionFolder,
    graded: Mapping[str, list[str]],
    tests: Sequence[FoundTest],
    doctests: bool = False,
) -> str:
    lines = [
        '# A rubric holds policy: points, limits and hidden checks. After a change, run "grader verify".',
        f"title = {_quoted(name)}",
        f"# Every pytest or unittest test under reference/{name}/ is a check, also one that is added later.",
        "tests = true",
    ]
    if doctests:
        lines += ["# So is each docstring with examples in the solution.", "doctests = true"]
    if folder.programs:
        lines += [
            "# Students write these, and checks run them as programs.",
            f"programs = {_quoted([*folder.programs])}",
        ]
    if folder.given:
        lines += [
            "# Handed out as they are, from the template folder.",
            f"given = {_quoted(folder.given_entries)}",
        ]
    if folder.data:
        lines += [
            "# Handed out from the reference folder, for code to open.",
            f"data = {_quoted([*folder.data])}",
        ]
    lines += ["drop = []", "", "# What students write.", "[files]"]
    lines += [f"{_quoted(file)} = {_quoted(names)}" for file, names in graded.items()]
    parts: dict[str, list[str]] = {}
    for id, test in with_ids(tests):
        part, _, own = id.partition(".")
        needed = math.ceil(test.seconds * _SLOWER)
        # Points here would win over a weight, also after the instructor had changed that.
        keys = ["points = 1"] if test.marks.weight is None else []
        keys += [f"seconds = {needed}"] if needed > Limits.cpu_seconds and not test.limit else []
        table = f"{{ {', '.join(keys)} }}" if keys else "{}"
        parts.setdefault(part, []).append(f"{_key(own)} = {table}  # {test.function}")
    if tests:
        lines += ["", _ABOUT_TESTS.format(example=_quoted(next(with_ids(tests))[0]))]
    for part, entries in parts.items():
        lines += ["", f"[checks.{_key(part)}]", *entries]
    return "\n".join(lines) + "\n"


def readme_text(
    name: str,
    skeleton: Mapping[str, str],
    graded: Mapping[str, list[str]],
    programs: Collection[str],
    has_tests: bool,
) -> str:
    lines = []
    for file in (file for file in graded if graded[file] or file in programs):
        summary = (ast.get_docstring(ast.parse(skeleton[file])) or "").partition("\n")[0]
        tasks = [*(f"`{each}`" for each in graded[file]), *["the program"] * (file in programs)]
        lines.append(f"- `{file}`: {', '.join(tasks)}. {summary}".rstrip())
    needs = ", and pytest: `python -m pip install pytest`" if has_tests else ", and nothing else"
    return _README.format(name=name, files="\n".join(lines), needs=needs)


def checks_text(solution: Mapping[str, str], programs: Collection[str]) -> str:
    """A check for each public function and method, and for each program, with no cases yet."""
    functions: dict[str, Function] = {}
    for file, text in solution.items():
        for name, node in functions_in(ast.parse(text)):
            # One that reads input is tried as part of its program.
            if file not in programs or READING.isdisjoint(mentioned_names(node)):
                functions.setdefault(name, node)  # a property's getter comes before its setter
    runs = (_PROGRAM.format(file=file, name=module_name(file).replace(".", "_")) for file in programs)
    calls = (
        _check(name, functions)
        for name, node in functions.items()
        if does_work(node) and not any(map(is_private, name.split("."))) and node.name != "__post_init__"
    )
    return "".join([_CHECKS, *calls, *runs])


def _check(name: str, functions: Mapping[str, Function]) -> str:
    node, (owner, _, method) = functions[name], name.partition(".")
    decorators = {ast.unparse(each).rpartition(".")[2] for each in node.decorator_list}
    is_member = bool(method) or node.name == "__init__"
    is_generator = any(isinstance(each, (ast.Yield, ast.YieldFrom)) for each in ast.walk(node))
    parameters, passed = _parameters(node, skip=is_member and "staticmethod" not in decorators)
    if not is_member or decorators & {"staticmethod", "classmethod"}:
        body = [f"return student.{name}({passed})"]
    elif not method:
        body = [f"made = student.{owner}({passed})", f"return {_public_state(owner, functions)}"]
    else:
        constructor = functions.get(owner)
        first, making = _parameters(constructor, True, parameters) if constructor else ([], "")
        parameters = [*first, *parameters]
        call = f"made.{method}" + ("" if decorators & {"property", "cached_property"} else f"({passed})")
        returns = is_generator or any(isinstance(each, ast.Return) and each.value for each in ast.walk(node))
        body = [f"made = student.{owner}({making})"]
        body += [f"return {call}"] if returns else [call, f"return {_public_state(owner, functions)}"]
    if is_generator:
        body[-1] = f"return list({body[-1].removeprefix('return ')})"
    own = (method or "init").strip("_") if is_member else "answer"
    title = f"{name}() {'gives the right answer' if not is_member else 'does what it should'}"
    return (
        f'\n\n@check("{title}", id="{owner}.{own}", function="{name}", points=1, cases=[])\n'
        f"def check_{name.replace('.', '_')}({', '.join(['student', *parameters])}):\n"
        + "".join(f"    {line}\n" for line in body)
    )


def _parameters(node: Function, skip: bool, taken: Sequence[str] = ()) -> tuple[list[str], str]:
    """The body's parameters, and the arguments that pass them on. ``skip`` leaves out ``self``."""

    def own(name: str) -> str:
        return f"{name}_" if name in ("student", "work", "game", "made", *taken) else name

    arguments = node.args
    plain = [own(each.arg) for each in (*arguments.posonlyargs, *arguments.args)][skip:]
    rest = [own(arguments.vararg.arg)] if arguments.vararg else []
    named = {each.arg: own(each.arg) for each in arguments.kwonlyargs}
    passed = [*plain, *(f"*{name}" for name in rest), *(f"{key}={name}" for key, name in named.items())]
    return [*plain, *rest, *named.values()], ", ".join(passed)


def _public_state(owner: str, functions: Mapping[str, Function]) -> str:
    """The attributes that its constructor sets, and its properties."""
    members = (node for name, node in functions.items() if name.startswith(f"{owner}."))
    properties = [node.name for node in members if "property" in map(ast.unparse, node.decorator_list)]
    nodes = ast.walk(functions[owner]) if owner in functions else ()
    stored = (
        node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    )
    names = [f"made.{name}" for name in dict.fromkeys([*stored, *properties]) if not name.startswith("_")]
    return ", ".join(names) or "made  # replace this with what shows the effect, such as made.size()"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)


def _quoted(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)
