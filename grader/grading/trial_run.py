"""Making sure, before any student's code runs in WebAssembly, that the rubric's own solution can."""

from dataclasses import replace

from grader.cache import remembered
from grader.errors import UsageError
from grader.grading.pipeline import Pipeline
from grader.judge.stand_ins import as_submission
from grader.model.codec import as_json
from grader.model.plan import Plan
from grader.model.text import first_sentence, one_line
from grader.sandbox import wasm
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.wasm.snapshot import fingerprint

_WAYS_OUT = (
    "That sandbox has Python {}.{}, with no threads, processes or compiled packages such as NumPy. Either\n"
    "- grade on Linux, where the usual Python is confined ('grader doctor' says whether it is);\n"
    "- change the assignment so that it does without; or\n"
    "- pass --confinement off, which lets students' code do all that you can."
)


def require_solution_to_run(plan: Plan, sandbox: Sandbox) -> None:
    """Raises UsageError if the solution earns less in this sandbox than in the usual Python."""
    plan = replace(plan, repairs=False, slip_cost=None)

    def try_it() -> None:
        solution = as_submission(plan, {})
        result = Pipeline(plan, sandbox).judge(solution)
        short = [check for check in result.checks if check.score < check.max_score]
        if not short:
            return
        # The solution need not earn everything, as in extra credit or a match.
        with Sandbox(Confinement.OFF) as native:
            usual = {check.id: check.score for check in Pipeline(plan, native).judge(solution).checks}
        if lost := [check for check in short if check.score < usual[check.id]]:
            raise UsageError(
                f"the solution of {plan.name} cannot run in the WebAssembly sandbox, so nobody was graded. "
                f"It fails {lost[0].id} there: {one_line(first_sentence(lost[0].message), 400)}\n"
                + _WAYS_OUT.format(*wasm.PYTHON)
            )

    remembered(["solution in wasm", fingerprint(), as_json(plan)], try_it)
