"""A failure as code that the student can paste, under their own names, with its answers and drawings."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.compare.base import Comparison
from grader.judge.examination import Examination
from grader.model.explanation import Example
from grader.model.module_names import is_script, module_name
from grader.model.plan import Plan
from grader.model.result import Counterexample
from grader.model.submission import Submission, Wanted
from grader.model.text import first_sentence


def counterexample(
    example: Example, comparison: Comparison, judged: str, exam: Examination
) -> Counterexample:
    question, explanation, domain = example.question, example.explanation, exam.domain
    earlier = [comparison.about(each.call, domain) for each in example.earlier]
    call = "\n".join([*earlier, explanation.call or comparison.about(question.call, domain)])
    imports = imports_for(f"{question.setup} {call}", exam.plan, exam.submission, domain.importable)
    about = explanation.about or question.about
    shown = Counterexample(
        call,
        explanation.expected or question.words or comparison.describe(question, domain),
        explanation.actual or f"it {first_sentence(explanation.sentence)}",
        "" if is_script(judged) else "\n".join(filter(None, [imports, question.setup])),
        tree=explanation.tree,
        tree_key=explanation.key if explanation.tree else "",
        about=about.strip("\n").rstrip() if "\n" in about else "",
    )
    return domain.illustrate(shown, example, exam.names)


def imports_for(call: str, plan: Plan, submission: Submission, importable: Mapping[str, str]) -> str:
    # For each name that a call may use: its module, and what follows "import".
    offered = {"Mock": ("unittest.mock", "Mock")}
    offered |= {
        wanted.name: _home(wanted, submission) for wanted in plan.outline.wanted if not is_script(wanted.name)
    }
    for file, text in plan.given.items():
        for name in re.findall(r"^(?:def|class) (\w+)", text, re.MULTILINE):
            offered.setdefault(name, (module_name(file), name))
    offered |= {name: (module, name) for name, module in importable.items()}
    names = set(re.findall(r"[A-Za-z_]\w*", call))
    used: dict[str, list[str]] = {}
    for name, (module, imported) in offered.items():
        if name in names:
            used.setdefault(module, []).append(imported)
    return "; ".join(f"from {module} import {', '.join(each)}" for module, each in used.items())


def _home(wanted: Wanted, submission: Submission) -> tuple[str, str]:
    """The student's own file and spelling. The handout's, if that file is none that Python can import."""
    module, home = module_name(wanted.file), submission.homes.get(wanted.name)
    source = next((each for each in submission.sources if each.module == home), None)
    if source is None:
        return module, wanted.name
    origin = PurePosixPath(source.origin)
    if "/" in wanted.file:
        module = source.module
    elif origin.suffix == ".py" and origin.stem.isidentifier():
        module = source.module if origin.name == PurePosixPath(source.path).name else origin.stem
    spellings = (wanted.name, *wanted.spellings)
    defined = (name for name in spellings if re.search(rf"(?m)^(?:def |class )?{name} *[(:=]", source.text))
    spelling = next(defined, wanted.name)
    return module, wanted.name if spelling == wanted.name else f"{spelling} as {wanted.name}"
