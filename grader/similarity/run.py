"""From a results folder to its ranked pairs, top to bottom."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.errors import UsageError
from grader.results.opening import run_turn
from grader.similarity.pairs import Ranking
from grader.similarity.ranking import THRESHOLD, ClassComparison
from grader.similarity.saved_pairs import save_ranking, work_stamp
from grader.similarity.source_folders import check_empty, write_sources
from grader.similarity.terms import current_term, earlier_terms, records_with_work


def compare_class(
    out: Path,
    earlier: Sequence[Path] = (),
    sources: Path | None = None,
    top: int | None = None,
    threshold: float = THRESHOLD,
) -> Ranking:
    if not 0 <= threshold <= 1:
        raise UsageError(f"--threshold takes a number from 0 to 1, not {threshold:g}.")
    if sources:
        check_empty(sources)
    records, outline = records_with_work(out, "Run the batch again, and then this command.")
    # This keeps a batch out. A desk goes on as usual, since it writes none of these files.
    with run_turn(out, with_desk=False):
        work = work_stamp(records)
        terms = [current_term(records, outline), *earlier_terms(earlier, out, outline)]
        entrants = [each for term in terms for each in term.entrants]
        ranking = ClassComparison(entrants, outline).rank(top, threshold)
        ranking = replace(ranking, notes=(*ranking.notes, *(note for term in terms for note in term.notes)))
        notices = save_ranking(records, ranking, work)
    if sources:
        write_sources(entrants, outline, sources)
    return replace(ranking, notes=(*ranking.notes, *notices))
