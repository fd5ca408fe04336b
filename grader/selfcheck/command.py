"""``python check.pyz``. The engine is imported only once the sandbox has begun to warm up."""

from __future__ import annotations

import argparse
import os
import sys
import zipimport
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import NotGradable, UsageError
from grader.model.text import one_line
from grader.sandbox.confinement import Confinement
from grader.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from grader.model.plan import Plan
    from grader.model.result import Result
    from grader.selfcheck.folder import HandIn


def main(archive: Path, arguments: list[str]) -> int:
    """0 when every required check passes, 1 when one does not, 2 for wrong usage, 3 for our own failure."""
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.zip and options.part is not None:
        parser.error("--zip packs and checks all of your work, so it takes no PART")
    try:
        # The code is the student's own, on their own machine, so it needs limits and no confinement.
        is_plain = os.environ.get("GRADER_CONFINEMENT") == Confinement.PLAIN.value
        with Sandbox(Confinement.PLAIN if is_plain else Confinement.OFF) as sandbox:
            return _check(archive, options, sandbox)
    except (UsageError, NotGradable) as error:
        print(one_line(str(error), 2000), file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader has seen enough, as head does. Python would complain once more on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        cause = one_line(f"{type(error).__name__}: {error}")
        print(f"The self-check itself failed ({cause}). Please tell the course staff.", file=sys.stderr)
        return 3


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python check.pyz", description="Check the work in the folder that this file is in."
    )
    parser.add_argument("part", nargs="?", metavar="PART", help="check only this part, or this file")
    parser.add_argument("-v", "--verbose", action="store_true", help="explain every failed check in full")
    parser.add_argument("--zip", action="store_true", help="write the zip to hand in, and check that")
    # For test_check.py and for the GitHub workflow.
    parser.add_argument("--report", choices=["tests", "github"], help=argparse.SUPPRESS)
    return parser


def _check(archive: Path, options: argparse.Namespace, sandbox: Sandbox) -> int:
    from grader.reports.text import render_text
    from grader.selfcheck import terminal
    from grader.selfcheck.folder import write_zip
    from grader.selfcheck.frozen import PLAN_FILE, pytest_wanted, thaw
    from grader.selfcheck.selection import select

    terminal.accept_any_text()
    frozen = thaw(zipimport.zipimporter(str(archive)).get_data(PLAN_FILE))
    plan = frozen.plan if options.part is None else select(frozen.plan, options.part)
    if wanted := pytest_wanted(plan):
        python = Path(sys.executable).stem
        raise UsageError(
            f"This self-check needs {wanted}. Your work has not been checked yet. "
            f"Run this first: {python} -m pip install --upgrade pytest"
        )
    hand_in = write_zip(archive.parent, plan.name) if options.zip else None
    if not any(check.counted for check in plan.checks):
        lines = ["All the checks of this assignment are hidden, so there is nothing to run here."]
        lines += _about_zip(hand_in) if hand_in else ["'python check.pyz --zip' writes the file to hand in."]
        print("{}" if options.report == "tests" else "\n".join(one_line(line, 2000) for line in lines))
        return 0
    result = _grade(plan, sandbox, archive.parent, hand_in)
    if result.score is None and sys.platform == "linux":
        # The fork server needs ctypes and /proc, which some installations lack.
        with Sandbox(Confinement.PLAIN) as sandbox:
            result = _grade(plan, sandbox, archive.parent, hand_in)

    if options.report == "tests":
        report = _for_tests(result, plan)
    elif options.report == "github":
        from grader.reports.github import render_github

        report = render_github(result)
    else:
        report = render_text(result, terminal.painter(), terminal.width(), options.verbose)
        closing = _closing(result, options.part is None, frozen.withheld, hand_in)
        report += "\n" + closing if closing else ""
    print(report, end="", flush=True)
    return 3 if result.score is None else int(not result.passed)


def _grade(plan: Plan, sandbox: Sandbox, folder: Path, hand_in: HandIn | None) -> Result:
    from grader.grading.grader import Grader, not_gradable
    from grader.selfcheck.folder import read_work

    grader = Grader(plan, sandbox=sandbox)
    try:
        result = grader.grade(hand_in.path) if hand_in else grader.grade_files(read_work(folder, plan.name))
    except NotGradable as cause:
        return not_gradable(plan, str(cause))
    return result.for_student()


def _closing(result: Result, is_whole: bool, withheld: int, hand_in: HandIn | None) -> str:
    from grader.model.result import Status

    all_pass = result.score is not None and result.passed
    lines = []
    if all_pass and is_whole and not hand_in:
        which = "check" if all(check.passed for check in result.checks) else "required check"
        lines.append(f"Every {which} here passes. 'python check.pyz --zip' writes the file to hand in.")
    if withheld and is_whole:
        count = "1 more check runs" if withheld == 1 else f"{withheld} more checks run"
        lines.append(f"{count} only when your work is graded.")
    if hand_in:
        lines += _about_zip(hand_in)
        if result.status is Status.NOT_GRADABLE:
            lines.append("Do not hand it in: it holds no work that can be graded.")
        elif result.score is not None:
            lines.append("Hand it in." if all_pass else "You can hand it in, but not every check passes yet.")
    return "".join(one_line(line, 2000) + "\n" for line in lines)


def _about_zip(hand_in: HandIn) -> list[str]:
    from grader.intake.names import listed

    lines = [f"Wrote {hand_in.path}", f"It holds {listed(hand_in.names, 12) or 'nothing'}."]
    if hand_in.left_out:
        lines.append(f"Left out as an archive, a link or too large: {listed(hand_in.left_out)}.")
    return lines


def _for_tests(result: Result, plan: Plan) -> str:
    """JSON: for each check, its feedback; null when it passed; or why it was skipped, as no failure."""
    import json

    from grader.model.result import Status, Verdict
    from grader.reports.text import explain

    feedback: dict[str, object] = {check.id: " ".join(result.notes) for check in plan.checks}
    for check in result.checks if result.status is not Status.NOT_GRADABLE else ():
        waits = check.verdict is Verdict.SKIPPED and check.follows
        if check.passed:
            feedback[check.id] = None
        elif check.extra:
            feedback[check.id] = {"skipped": f"{check.call_to_action}: {check.message}"}
        else:
            feedback[check.id] = {"skipped": check.message} if waits else explain(check)
    return json.dumps(feedback) + "\n"
