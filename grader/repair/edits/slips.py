"""The slips that a failing function may hold, likeliest first. Each has a plain mend that adds no logic."""

from grader.repair.edits.name_slips import name_slips
from grader.repair.edits.program import CandidateEdit, Program, Suspicion
from grader.repair.edits.return_slips import return_slips
from grader.repair.edits.structure_slips import structure_slips
from grader.repair.edits.syntax_slips import syntax_slips


def likely_slips(program: Program) -> list[CandidateEdit]:
    files = {file.path: file for file in program.files}
    defines = f"def {program.failing.rpartition('.')[2]}("
    ranked: dict[object, tuple[tuple[int, ...], CandidateEdit]] = {}
    for kind in (syntax_slips, name_slips, structure_slips, return_slips):
        for each in kind(program):
            suspicions = (program.suspicion(files[each.path], line) for line in each.patch)
            suspicion = max(suspicions, default=Suspicion.CLEARED)
            if any((each.path, line) in program.frames for line in each.patch):
                suspicion = Suspicion.FAILING
            is_named = kind is (syntax_slips if program.symptom == "SyntaxError" else name_slips)
            # A definition that has slipped into another function is no part of that one.
            if (
                suspicion is not Suspicion.CLEARED
                or (each.patch and kind is name_slips)
                or defines in "".join(each.patch.values())
            ):
                rank = (not is_named, -suspicion, each.is_guess)
                ranked.setdefault((each.path, *sorted(each.patch.items())), (rank, each))
    return [each for _, each in sorted(ranked.values(), key=lambda pair: pair[0])]
