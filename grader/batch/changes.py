"""Whose score a run moved, and why."""

from collections.abc import Iterator, Mapping, Sequence

from grader.batch.summary import ScoreChange
from grader.results.ledger import LedgerEntry
from grader.results.run_record import RunRecord
from grader.results.scores import score_text, table_csv
from grader.sites.gradebooks.spreadsheet import as_text


def score_changes(
    before: Mapping[str, LedgerEntry], after: Sequence[LedgerEntry], old_run: RunRecord, run: RunRecord
) -> list[ScoreChange]:
    """A first run moves nobody."""
    if not before:
        return []
    left, changes = dict(before), []
    scores = {entry.row.student.id: score_text(entry.row) for entry in after}
    for entry in after:
        old = left.pop(entry.row.student.id, None)
        if old is None and entry.graded.group:
            old = before.get(entry.graded.group)  # They had their group's score.
        then, now = score_text(old.row) if old else "", score_text(entry.row)
        if then != now or old is None:
            causes = (
                _causes(old, entry, old_run, run)
                if old
                else ["new work" if entry.graded.work else "a decision"]
            )
            changes.append(ScoreChange(entry.row.student, then, now, " and ".join(causes) or "a regrade"))
    for old in left.values():
        now = scores.get(old.graded.group, "")
        cause = "no longer in the download" if old.graded.work and not now else "a decision"
        changes.append(ScoreChange(old.row.student, score_text(old.row), now, cause))
    return changes


def _causes(old: LedgerEntry, new: LedgerEntry, old_run: RunRecord, run: RunRecord) -> Iterator[str]:
    if old.graded.files not in (new.graded.files, new.graded.work):
        yield "new work" if new.graded.work else "no longer in the download"
    elif old.row.automatic_score != new.row.automatic_score and old.graded.grading != new.graded.grading:
        if old_run.seed != run.seed:
            yield "the seed"
        elif old_run.code != run.code:
            yield "a new version of the grader or the rubric"
        else:
            yield "the rubric"
    if old.row.forgiven != new.row.forgiven:
        yield "the slip cost"
    if old.graded.penalty != new.graded.penalty:
        yield "the late penalty"
    if old_run.criteria != run.criteria:
        yield "the criteria marked by hand"
    if old.decided != new.decided:
        yield "a decision"


def changes_csv(changes: Sequence[ScoreChange]) -> bytes:
    lines = (
        (as_text(each.student.id), as_text(each.student.name), each.before, each.after, each.cause)
        for each in changes
    )
    return table_csv([("id", "name", "before", "after", "cause"), *lines])
