"""What staff recorded about pairs of similar work. It changes no score, and no student sees it."""

from collections.abc import Iterable
from dataclasses import dataclass

from grader.cache import digest
from grader.results.decision_log import DecisionLog
from grader.results.decisions import Basis, Decision
from grader.review.desk import Desk
from grader.similarity.pairs import SimilarPair
from grader.similarity.saved_pairs import pair_key


@dataclass(frozen=True)
class ListedPair:
    pair: SimilarPair | None
    """None if it has a record, but the latest comparison did not find it."""
    record: Decision | None

    @property
    def key(self) -> str:
        return pair_key(self.pair) if self.pair else ""


def subject_of(pair: SimilarPair) -> str:
    return "\n".join(sorted((pair.a.id, pair.b.id)))


def code_of(pair: SimilarPair) -> str:
    """A digest of both students' code. The pair must have been read whole."""
    return digest(sorted(source.text for each in (pair.a, pair.b) for source in each.sources))


def record(pair: SimilarPair, is_referred: bool, note: str) -> Decision:
    return Decision(
        "",
        "referred" if is_referred else "looked_at",
        text=f"{pair.a.label} and {pair.b.label}",
        subject=subject_of(pair),
        basis=Basis(code_of(pair), None),
        note=note,
    )


def latest_records(log: DecisionLog) -> dict[str, Decision]:
    """By ``subject_of`` their pairs."""
    records = (each for each in log.history("") if each.kind in ("looked_at", "referred"))
    return {each.subject: each for each in records if not log.ended_by(each)}


def with_records(pairs: Iterable[SimilarPair], records: dict[str, Decision]) -> list[ListedPair]:
    """These pairs, and then the other records."""
    left = dict(records)
    listed = [ListedPair(pair, left.pop(subject_of(pair), None)) for pair in pairs]
    return [*listed, *(ListedPair(None, each) for each in left.values())]


def pairs_of(desk: Desk, id: str) -> list[ListedPair]:
    saved = desk.comparison()
    pairs = (pair for pair in saved.ranking.pairs if id in (pair.a.id, pair.b.id)) if saved else ()
    records = latest_records(desk.records.log)
    return with_records(pairs, {ids: each for ids, each in records.items() if id in ids.split("\n")})
