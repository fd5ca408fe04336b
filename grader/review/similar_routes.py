"""The desk's pages of the pairs that ``grader similar`` found."""

from flask import Blueprint, Response, request

from grader.results.decisions import Decision
from grader.review import forms, pair_records
from grader.review.context import page, saved, the_desk
from grader.review.desk import Change, Outdated
from grader.review.side_by_side import MOST_PARTS, PairSide
from grader.similarity.pairs import CAUTION, SimilarPair
from grader.similarity.saved_pairs import pair_key, read_pair, work_stamp

routes = Blueprint("similar", __name__)

_MOST_ROWS = 300


@routes.get("/similar")
def show_pairs() -> str:
    desk = the_desk()
    with desk.reading():
        found, records = desk.comparison(), pair_records.latest_records(desk.records.log)
        listed = pair_records.with_records(found.ranking.pairs if found else (), records)
        return page(
            "similar.html",
            ranking=found and found.ranking,
            listed=[each for at, each in enumerate(listed) if at < _MOST_ROWS or each.record],
            total=len(listed),
            is_stale=found and found.work != work_stamp(desk.records),
            caution=CAUTION,
        )


@routes.get("/similar/<key>")
def show_pair(key: str) -> str:
    desk = the_desk()
    with desk.reading():
        found = desk.comparison()
        keys = [pair_key(pair) for pair in found.ranking.pairs] if found else []
        if found is None or key not in keys:
            raise Outdated("This pair is not in the latest comparison.")
        pair = read_pair(desk.records, key)
        record = _record_of(pair)
        return page(
            "pair.html",
            pair=pair,
            key=key,
            record=record,
            is_on_other_code=record and record.basis and record.basis.work != pair_records.code_of(pair),
            stamp=_stamp(pair),
            sides=[
                PairSide(pair.a, [part.a for part in pair.parts], "a"),
                PairSide(pair.b, [part.b for part in pair.parts], "b"),
            ],
            shown=min(len(pair.parts), MOST_PARTS),
            rank=keys.index(key) + 1,
            keys=keys,
            is_stale=found.work != work_stamp(desk.records),
            caution=CAUTION,
        )


@routes.post("/similar/<key>")
def record_pair(key: str) -> Response:
    desk = the_desk()
    with desk.writing():
        pair = read_pair(desk.records, key)
        if request.form["stamp"] != _stamp(pair):
            raise Outdated("Not saved. Another marker or a new comparison has changed this. Look again.")
        record = pair_records.record(pair, "referred" in request.form, forms.text_of(request.form))
        return saved(desk.act(Change([record])))


def _record_of(pair: SimilarPair) -> Decision | None:
    return pair_records.latest_records(the_desk().records.log).get(pair_records.subject_of(pair))


def _stamp(pair: SimilarPair) -> str:
    record = _record_of(pair)
    return f"{pair_records.code_of(pair)}-{record.number if record else 0}"
