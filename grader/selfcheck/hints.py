"""The known mistakes as the self-check carries them: a hint, and digests of the wrong answers."""

from dataclasses import replace

from grader.cache import remembered
from grader.grading.pipeline import Pipeline
from grader.model.plan import Mistake, Plan
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox
from grader.selfcheck.frozen import Frozen, freeze


def digested_mistakes(plan: Plan) -> tuple[Mistake, ...]:
    """Each mistake of a visible check is run once, as the self-check would run it."""
    plan = replace(plan, checks=tuple(check for check in plan.checks if not check.hidden))
    mistakes = [each for each in plan.mistakes if any(check.id == each.check for check in plan.checks)]

    def work_out() -> tuple[Mistake, ...]:
        # This is the author's own code, which has already run in this process to make the plan.
        with Sandbox(Confinement.OFF) as sandbox:
            diagnoser = Pipeline(plan, sandbox).diagnoser
            return tuple(map(diagnoser.without_code, mistakes))

    return remembered(["hints", freeze(Frozen(plan))], work_out) if mistakes else ()
